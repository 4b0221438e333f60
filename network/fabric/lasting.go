package fabric

import (
	"path/filepath"
)

// Lasting is a folder within a node's, and patterns of what a copy of it leaves out.
type Lasting struct {
	Name string
	Skip []string
}

// LastingOf says what to copy of the running node that a profile belongs to, or is nil if the profile
// is no node's. It leaves out the gateway's data, and the stores that peers and orderers make again
// from their blocks when they start.
//
// Folders are to be taken in this order and their files by name. A peer's private data is then no
// older than its blocks, an orderer's blocks no older than the peer's, and its log no older than those.
func LastingOf(profile string) ([]Lasting, error) {
	dir, err := filepath.Abs(filepath.Dir(profile))
	if err != nil || existing(filepath.Join(dir, settingsFile)) == "" {
		return nil, err
	}
	node, err := loadNode(dir)
	if err != nil {
		return nil, err
	}
	const ledgers = peerDir + "/data/ledgersData/"
	folders := []Lasting{{".", []string{
		gatewayDir + "/data", "orderer*", "*/" + pidName, "*/" + logName + "*", peerDir + "/data/transientstore", peerDir + "/data/snapshots",
		ledgers + "chains/index", ledgers + "stateLeveldb", ledgers + "historyLeveldb", ledgers + "configHistory", ledgers + "bookkeeper", ledgers + "fileLock",
	}}}
	for _, o := range node.Orderers {
		folders = append(folders, Lasting{o.Name, []string{pidName, logName + "*", "data/blocks/index", "data/wal/*/*.tmp"}})
	}
	return folders, nil
}

// NodeFolderFor returns the folder of the node id whose gateway would keep its data in dir, or "" if
// dir is not so placed. None of them need exist.
func NodeFolderFor(dir, id string) string {
	dir, err := filepath.Abs(dir)
	if node := (Node{Dir: filepath.Dir(filepath.Dir(dir))}); err == nil && node.GatewayData() == dir && filepath.Base(node.Dir) == id {
		return node.Dir
	}
	return ""
}
