package imagefs

import (
	"slices"
	"strings"
)

// Where an operating system and a language runtime keep their files.
var (
	systemFolders = strings.Fields("bin boot etc lib lib32 lib64 libx32 sbin var")
	emptyFolders  = strings.Fields("dev home media mnt opt proc root run srv sys tmp usr")
	usrFolders    = strings.Fields("bin games include lib lib32 lib64 libexec local sbin share")
	homeFiles     = strings.Fields(".bash_logout .bashrc .profile .wget-hsts")

	packageFolders = strings.Fields("node_modules site-packages dist-packages")
	stockPackages  = strings.Fields("npm corepack pip setuptools wheel packaging pkg_resources _distutils_hack")
	projectFiles   = strings.Fields("package.json tsconfig.json pyproject.toml pyvenv.cfg .env")
)

// isStockPath reports whether a stock base image could hold something at name,
// which is spelled as io/fs does.
func isStockPath(name string) bool {
	elements := strings.Split(name, "/")
	top, last := elements[0], elements[len(elements)-1]
	for i, element := range elements[:len(elements)-1] {
		if slices.Contains(packageFolders, element) {
			stem, _, _ := strings.Cut(elements[i+1], "-")
			return slices.Contains(stockPackages, stem) && isStockPath(strings.Join(elements[:i], "/"))
		}
	}
	switch {
	case slices.Contains(projectFiles, last):
		return false
	case slices.Contains(systemFolders, top):
		return true
	case len(elements) == 1:
		return name == "." || slices.Contains(emptyFolders, top)
	case top == "usr":
		return name == "usr/src" || slices.Contains(usrFolders, elements[1])
	case top == "opt":
		return strings.HasPrefix(elements[1], "yarn-")
	}
	return name == "home/node" || (top == "root" || top == "home") && slices.Contains(homeFiles, last)
}
