package start

import (
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"strconv"
	"strings"
)

// A User is an account in an image.
type User struct {
	UID, GID int
	Home     string
}

// LookUpUser resolves an image's "USER[:GROUP]", by name or number, as a
// runtime does.
func LookUpUser(files fs.FS, spec string) (User, error) {
	name, group, _ := strings.Cut(spec, ":")
	uid, gid, home := cmp.Or(name, "0"), "0", "/"
	if entry := findAccount(files, "etc/passwd", uid); len(entry) > 5 {
		uid, gid, home = entry[2], entry[3], cmp.Or(entry[5], home)
	} else if name == "root" {
		uid = "0"
	}
	if group != "" {
		gid = group
		if !isID(group) {
			if entry := findAccount(files, "etc/group", group); entry != nil {
				gid = entry[2]
			}
		}
	}
	if !isID(uid) || !isID(gid) {
		return User{}, fmt.Errorf("the image runs as %.100q, which its /etc/passwd and /etc/group do not name", spec)
	}
	u := User{Home: home}
	u.UID, _ = strconv.Atoi(uid)
	u.GID, _ = strconv.Atoi(gid)
	return u, nil
}

func isID(text string) bool {
	_, err := strconv.ParseUint(text, 10, 31)
	return err == nil
}

// findAccount returns the fields of the first line with a name or an ID.
func findAccount(files fs.FS, table, key string) []string {
	file, err := files.Open(table)
	if err != nil {
		return nil // an image need not have one
	}
	defer file.Close()
	text, _ := io.ReadAll(io.LimitReader(file, 4<<20))
	column := 0
	if isID(key) {
		column = 2
	}
	for line := range strings.Lines(string(text)) {
		if fields := strings.Split(strings.TrimSpace(line), ":"); len(fields) > 2 && fields[column] == key {
			return fields
		}
	}
	return nil
}
