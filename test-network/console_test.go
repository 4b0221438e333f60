package testnetwork

import (
	"fmt"
	"slices"
	"testing"

	"github.com/catalogchain/catalogchain/test-network/browser"
	"github.com/catalogchain/catalogchain/test-network/harness"
)

// desk is a browser at which different people sit down in turn.
type desk struct {
	*browser.Browser
	t *testing.T
}

func openDesk(t *testing.T, n *harness.Node) desk { return desk{browser.Start(t, n.URL), t} }

func (d desk) as(u *harness.User) {
	d.t.Helper()
	d.SignIn(u.Username, u.Password)
}

// act opens the dialog behind a button, fills in its fields and sends it.
func (d desk) act(button string, fields ...string) {
	d.t.Helper()
	d.Click(button)
	d.Fill(fields...)
	d.Press("footer .primary")
}

// shows ends the test unless the elements that a selector matches have exactly these texts.
func (d desk) shows(selector string, want ...string) {
	d.t.Helper()
	if got := d.Texts(selector); !slices.Equal(got, want) {
		d.t.Fatalf("%s: %s shows %q, want %q", d.Path(), selector, got, want)
	}
}

// holds ends the test unless a field has this value.
func (d desk) holds(selector, want string) {
	d.t.Helper()
	if got := d.Value(selector); got != want {
		d.t.Fatalf("%s: %s holds %q, want %q", d.Path(), selector, got, want)
	}
}

// cell is the selector of a cell of the items editor. Rows count from 1.
func cell(row int, field string) string {
	return fmt.Sprintf("#items tbody tr:nth-child(%d) [data-field=%s]", row, field)
}

// classify fills in all that a data entry needs, but for its name, abstract and items.
func (d desk) classify() {
	d.t.Helper()
	d.Fill("category", "基础信息资源/法人", "format", "数据库", "cycle", "每日",
		"sharing", "有条件共享", "sharing_conditions", "用于履行法定职责", "sharing_modes", "文件",
		"opening", "非开放", "grade", "一般数据2级", "secrecy_assessed", "true", "privacy_assessed", "true")
}
