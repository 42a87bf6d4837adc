//go:build !unix

package document

import "os"

func copyOwner(*os.File, os.FileInfo) {}
