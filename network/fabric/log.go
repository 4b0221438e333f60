package fabric

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
)

const (
	maxLogSize = 64 << 20
	logName    = "log"
	startMark  = "--- started ---\n"
)

// logDefaults yield to the operator's environment. At Fabric's own level a busy peer logs several
// lines for each transaction.
var logDefaults = []string{
	"FABRIC_LOGGING_SPEC=warn",
	"FABRIC_LOGGING_FORMAT=%{time:2006-01-02 15:04:05.000 MST} %{level:.4s} [%{module}] %{message}",
}

// Log is the path of the part's output.
func (p Part) Log() string { return filepath.Join(p.dir, logName) }

// openLog marks the beginning of a run.
func (p Part) openLog() (*os.File, error) {
	if info, err := os.Stat(p.Log()); err == nil && info.Size() > maxLogSize {
		if err := os.Rename(p.Log(), p.Log()+".old"); err != nil {
			return nil, err
		}
	}
	log, err := os.OpenFile(p.Log(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err == nil {
		_, err = log.WriteString(startMark)
	}
	return log, err
}

// output is the end of what the part has printed in its latest run.
func (p Part) output() string {
	const size = 4 << 10
	file, err := os.Open(p.Log())
	if err != nil {
		return ""
	}
	defer file.Close()
	_, _ = file.Seek(-size, io.SeekEnd) // a shorter log is read whole
	tail, _ := io.ReadAll(file)
	runs := strings.Split(string(tail), startMark)
	return strings.TrimSpace(runs[len(runs)-1])
}

// checkAlive explains a part that ought to be running and is not.
func (p Part) checkAlive() error {
	if p.supervised || p.Running() {
		return nil
	}
	return fmt.Errorf("%s has stopped; %s ends:\n%s", p, p.Log(), p.output())
}
