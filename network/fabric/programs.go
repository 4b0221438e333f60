package fabric

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// Version is the release of Hyperledger Fabric that this package is written for.
const Version = "3.1.5"

const releaseURL = "https://github.com/hyperledger/fabric/releases/tag/v" + Version

// findPrograms returns the paths of Fabric's peer and orderer, by name.
func findPrograms() (map[string]string, error) {
	paths := map[string]string{}
	for _, name := range []string{"peer", "orderer"} {
		file, where := name, "on PATH"
		if dir := os.Getenv("FABRIC_BIN"); dir != "" {
			file, where = dir+string(filepath.Separator)+name, "in FABRIC_BIN ("+dir+")"
		}
		path, err := exec.LookPath(file)
		if err != nil {
			return nil, fmt.Errorf("there is no Hyperledger Fabric %s %s: unpack the official release %s from %s, "+
				"then put its bin folder on PATH or name it in FABRIC_BIN", name, where, Version, releaseURL)
		}
		if paths[name], err = filepath.Abs(path); err != nil {
			return nil, err
		}
	}
	return paths, nil
}
