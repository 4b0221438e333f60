package platform

import (
	"path"
	"path/filepath"

	"github.com/catalogchain/catalogchain/gateway/lake"
)

// Staging returns a lake for files that are on their way in, which any gateway's job must find. It
// lies in the data folder, or else with the lake in its object store.
func (p *Platform) Staging(name string) *lake.Lake {
	dir := filepath.Join(p.Dir, lake.StagingFolder, name)
	if _, local := p.Lake.Store().(lake.Folder); local {
		return lake.New(lake.Folder(dir), p.Keys, dir)
	}
	return lake.New(lake.Below(p.Lake.Store(), path.Join(lake.StagingFolder, name)), p.Keys, dir)
}
