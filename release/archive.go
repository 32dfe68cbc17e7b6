package main

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"io/fs"
	"path"
	"time"
)

// archive packs tree under the folder root, in order of name, with no trace of
// the builder's user, umask or clock.
func archive(tree fs.FS, root string, when time.Time) ([]byte, error) {
	var out bytes.Buffer
	zipped := gzip.NewWriter(&out)
	packed := tar.NewWriter(zipped)
	err := fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(tree, name)
		if err != nil {
			return err
		}
		header := &tar.Header{Name: path.Join(root, name), Size: int64(len(data)), Mode: 0o644, ModTime: when}
		if path.Dir(name) == "bin" {
			header.Mode = 0o755
		}
		if err := packed.WriteHeader(header); err != nil {
			return err
		}
		_, err = packed.Write(data)
		return err
	})
	err = cmp.Or(err, packed.Close(), zipped.Close())
	return out.Bytes(), err
}
