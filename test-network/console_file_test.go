package testnetwork

import (
	"fmt"
	"strings"
	"testing"

	"github.com/catalogchain/catalogchain/test-network/browser"
	"github.com/catalogchain/catalogchain/test-network/databases"
	"github.com/catalogchain/catalogchain/test-network/harness"
)

func TestConsoleFileCollection(t *testing.T) {
	t.Parallel()
	d := newDepot(t, "--http")
	d.files = databases.FTPS(t)
	d.files.Put(t, "/in/1.csv", "")
	code := d.entry()
	b := browser.Start(t, d.node.URL)
	b.SignIn(d.user.Username, d.user.Password)
	b.Open("/file-servers/new")
	b.Look("file-server-new")
	s := d.files.Settings
	b.Fill("name", "前置机", "kind", "FTPS", "host", s.Host, "port", fmt.Sprint(s.Port), "ca", s.CA, "user", d.files.Credentials.User, "password", "wrong")
	b.Press("连接并保存")
	b.Expect("拒绝了用户名、密码或密钥")
	b.Fill("password", d.files.Credentials.Password)
	b.Press("连接并保存")
	b.Expect("文件服务器已保存")
	b.Look("file-servers")

	b.Open("/tasks/new?entry=" + code)
	for _, typed := range [][2]string{{"无此目录", ""}, {code, strings.Replace(code, "-", "/", 1)}} {
		b.Fill("entry", typed[0])
		harness.Eventually(t, "the entries on offer", func() bool {
			return browser.Eval[string](b, "[...document.querySelectorAll('#published option')].map((o) => o.value).join()") == typed[1]
		})
	}
	b.Press("文件归集")
	b.Look("file-task-new")
	b.Fill("server", "前置机", "folder", "/in", "convention", "同名对账文件（上海）", "attachments", "true")
	b.Press("检查设置")
	b.Expect("文件夹可以访问")
	b.Press("发起任务")
	task := b.Path()
	b.Press("报送说明")
	b.Expect("ftps://"+s.Address()+"/in", "jhpt_file_path", "count=1")
	b.Look("file-guide")

	d.files.Put(t, "/证照/<b>甲.pdf", "甲")
	filed{depot: d}.declare("/in/1.csv", "企业名录\n编号,名称,日期,金额,jhpt_file_path\n1,甲,,,/证照/<b>甲.pdf\n2,乙,,,\n", 2)
	b.Open(task)
	b.Press("立即归集")
	b.WaitFor("第 1 批")
	b.Expect("附件路径为空", "位于表头之上")
	b.Look("file-run")
	b.Open(task + "/files?batch=1")
	b.Expect("/证照/<b>甲.pdf", "原件")
	b.Look("file-kept")
	b.Open(task + "/files")
	b.Click("导出")
	b.Fill("reason", "核对")
	if file := b.Download("下载"); string(file) != "甲" {
		t.Errorf("got %q", file)
	}
}
