package testnetwork

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/client"
	"github.com/catalogchain/catalogchain/gateway/gatewaytest"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
	"github.com/catalogchain/catalogchain/test-network/browser"
	"github.com/catalogchain/catalogchain/test-network/harness"
)

// collector starts a node with one published entry, and returns its cataloger and the entry's code.
func collector(t *testing.T, flags ...string) (*harness.Node, *harness.User, string) {
	t.Helper()
	node := harness.Serve(t, flags...)
	agency := node.Agency("市场监管局")
	content := gatewaytest.Content("企业登记信息",
		&ledgerpb.Item{Name: "注册号", Field: "id", Key: true, Length: 15}, &ledgerpb.Item{Name: "成立日期", Type: "date"})
	code := agency.Cataloger.Call("POST /entries", harness.Fields{"content": content}).Text("code")
	entry := "POST /entries/" + strings.ReplaceAll(code, "/", "-")
	agency.Cataloger.Call(entry+"/submit", harness.Fields{})
	agency.Approver.Call(entry+"/sign", harness.Fields{})
	node.As(access.Reviewer, "").Call(entry+"/publish", harness.Fields{})
	return node, agency.Cataloger, code
}

const (
	goodUpload = "企业名录\n注册号,成立日期\n001,2020-01-05\n002,2021/3/4\n001,2020-01-06\n"
	badUpload  = "注册号,成立日期\n003,2023-02-29\n,2020-01-05\n"
)

func TestCollectionCommands(t *testing.T) {
	t.Parallel()
	_, cataloger, code := collector(t)
	task := cataloger.CLIJSON("task", "start", code, "--mode", "merge").Text("id")
	want := func(output string, texts ...string) {
		t.Helper()
		for _, text := range texts {
			if !strings.Contains(output, text) {
				t.Errorf("no %q in:\n%s", text, output)
			}
		}
	}
	bad := cataloger.Run("", "task", "upload", task, harness.File(t, "bad.csv", badUpload))
	want(fmt.Sprint(bad, "exit ", bad.Status), `B2: row 2, 成立日期: "2023-02-29" is not a date`, "A3: row 3", "nothing was collected", "exit 1")
	want(cataloger.CLI("task", "upload", task, harness.File(t, "名录.csv", goodUpload)), "Batch 1", "3 rows received", "1 of them repeat", "line 1")

	queued := cataloger.CLIJSON("task", "upload", task, harness.File(t, "bare.txt", "004;20240105\n"), "--no-header", "--separator", ";", "--no-wait")
	cataloger.CLIJSON("task", "run", queued.Text("id")).Want(t, "state=succeeded", "batch.number=2", "batch.received=1")
	want(cataloger.CLI("task", "runs", task), "bad.csv", "failed", "名录.csv", "succeeded")
	want(cataloger.CLI("task", "batches", task), "sha256:")
	want(cataloger.CLI("task", "show", task), "企业登记信息", "注册号", "date")

	template := filepath.Join(t.TempDir(), "template.xlsx")
	cataloger.CLI("task", "template", task, "-o", template)
	cataloger.CLIJSON("task", "upload", task, template).Want(t, "batch.received=0")

	cataloger.CLI("task", "close", task)
	cataloger.CLIJSON("task", "list", "--entry", code, "--state", "closed").Want(t, "total=1", "items.0.last_batch=3")
	cataloger.Refused("task.closed", "POST /tasks/"+task+"/uploads", client.File(template))
}

// Every file has its own keys and is appended, so a batch collected twice would refuse itself.
func TestCollectionSurvivesKill(t *testing.T) {
	t.Parallel()
	const rounds, perRound, rows = 4, 3, 20_000
	node, cataloger, code := collector(t)
	task := cataloger.Call("POST /tasks", harness.Fields{"entry": code, "mode": "append"}).Text("id")
	random := rand.New(rand.NewPCG(1, 1))
	var runs []string
	for range rounds {
		for range perRound {
			file := []byte("注册号,成立日期\n")
			for row := range rows {
				file = fmt.Appendf(file, "%d-%d,2020-01-05\n", len(runs), row)
			}
			runs = append(runs, cataloger.Call("POST /tasks/"+task+"/uploads", client.File(harness.File(t, "rows.csv", string(file)))).Text("id"))
		}
		time.Sleep(time.Duration(random.IntN(120)) * time.Millisecond) // only moves the point of the kill
		node.Kill()
		node.Start()
	}
	for i, id := range runs {
		harness.Eventually(t, "the run", func() bool { return cataloger.Get("/runs/"+id+"?wait=5").Text("finished_at") != "" })
		cataloger.Get("/runs/"+id).Want(t, "state=succeeded", fmt.Sprint("batch.number=", i+1), fmt.Sprint("batch.received=", rows))
	}
	cataloger.Get("/tasks/"+task+"/batches").Want(t, fmt.Sprint("total=", len(runs)))
	node.Stop()
	if files, _ := filepath.Glob(filepath.Join(node.Dir, "lake", "batches", "310*", "*", "*")); len(files) != 3*len(runs) {
		t.Errorf("%d batches have these files: %v", len(runs), files)
	}
	if result := node.Verify(); result.Status != 0 {
		t.Error(result)
	}
}

func TestConsoleCollection(t *testing.T) {
	t.Parallel()
	node, cataloger, code := collector(t, "--http")
	b := browser.Start(t, node.URL)
	b.SignIn(cataloger.Username, cataloger.Password)
	b.Open("/tasks")
	b.Press("新建任务")
	b.Fill("entry", "310/999", "mode", "按主键合并")
	b.Press("发起任务")
	b.Expect("未找到目录")
	b.Shot("task-new")
	b.Fill("entry", code)
	b.Press("发起任务")
	task := b.Path()

	b.Upload(harness.File(t, "有误.csv", badUpload))
	b.Press("上传")
	b.WaitFor("有 2 行存在问题")
	b.Expect("B2", "2023-02-29", "A3")
	b.Look("run-failed")
	b.Press("返回任务")
	b.Upload(harness.File(t, "名录.csv", goodUpload))
	b.Press("上传")
	b.WaitFor("第 1 批次已上链，共接收 3 行")
	b.Expect("以靠后的行为准", "企业名录")
	b.Look("run-succeeded")

	for _, page := range [][3]string{
		{"task", task, "名录.csv"}, {"task-batches", task + "/batches", "sha256:"},
		{"task-columns", task + "/columns", "日期型"}, {"tasks", "/tasks", "企业登记信息"},
	} {
		b.Open(page[1])
		b.Expect(page[2])
		b.Look(page[0])
	}
	b.Open(task)
	if template := b.Download("下载模板"); !strings.HasPrefix(string(template), "PK") {
		t.Errorf("the template is %.20q", template)
	}
	b.Press("关闭任务")
	b.Expect("已关闭")
}
