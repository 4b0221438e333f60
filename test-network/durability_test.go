package testnetwork

import (
	"os"
	"testing"

	"github.com/catalogchain/catalogchain/test-network/harness"
	"github.com/catalogchain/catalogchain/test-network/need"
)

func TestRealTableArrivesIntact(t *testing.T) {
	path := need.Corpus(t, "tables", "divisions_streets.csv")
	t.Parallel()
	j := newJob(t)
	var items []harness.Fields
	for i, name := range []string{"code", "name", "areaCode", "provinceCode", "cityCode"} {
		items = append(items, harness.Fields{"name": name, "type": "string", "length": 50, "key": i == 0, "grade": "general-1"})
	}
	j.draft("乡镇街道行政区划代码", items...)
	j.publish()
	task := j.provider.Cataloger.CLIJSON("task", "start", j.code, "--mode", "replace").Text("id")
	j.provider.Cataloger.CLIJSON("task", "upload", task, path).Want(t, "batch.received=41352", "batch.accepted=41352")
	j.allow()
	j.wantRows(j.download(), j.must(os.ReadFile(path)))
	j.node.Verify().Want(t, 0)
}
