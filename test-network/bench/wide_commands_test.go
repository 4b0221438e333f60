package bench

import (
	"strings"
	"testing"

	"github.com/catalogchain/catalogchain/test-network/harness"
	"github.com/catalogchain/catalogchain/test-network/matrix"
)

// commandsOf lists the program's commands, as it offers them to a shell.
func commandsOf(b *testing.B) (commands []string) {
	below := func(parents ...string) (names []string) {
		offers := harness.Run(b, append(append([]string{"__complete"}, parents...), "")...).Want(b, 0)
		for line := range strings.Lines(offers.Stdout) {
			if name, _, described := strings.Cut(line, "\t"); described && name[0] != '-' && name != "help" && name != "completion" {
				names = append(names, name)
			}
		}
		return names
	}
	for _, group := range below() {
		names := below(group)
		if names == nil {
			commands = append(commands, matrix.CLI+" "+group)
		}
		for _, name := range names {
			commands = append(commands, matrix.CLI+" "+group+" "+name)
		}
	}
	return commands
}
