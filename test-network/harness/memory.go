package harness

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
)

// Memory returns the server's resident megabytes, now and at their peak. Outside Linux both are 0.
func (n *Node) Memory() (now, peak int) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", n.process.Process.Pid))
	megabytes := func(name string) int {
		found := regexp.MustCompile(name + `:\s+(\d+) kB`).FindSubmatch(status)
		if found == nil {
			return 0
		}
		kilobytes, _ := strconv.Atoi(string(found[1]))
		return kilobytes >> 10
	}
	return megabytes("VmRSS"), megabytes("VmHWM")
}
