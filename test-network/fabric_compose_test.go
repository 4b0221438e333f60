package testnetwork

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/catalogchain/catalogchain/network/fabric"
	"github.com/catalogchain/catalogchain/test-network/fabrictest"
	"github.com/catalogchain/catalogchain/test-network/harness"
	"github.com/catalogchain/catalogchain/test-network/need"
)

type composeService struct {
	Image       string
	Command     []string
	WorkingDir  string `json:"working_dir"`
	Environment map[string]string
	Volumes     []struct{ Source, Target string }
}

// composeConfig has Compose itself check and resolve the files for the node in dir.
func composeConfig(t *testing.T, dir, overlay string) map[string]composeService {
	t.Helper()
	cmd := exec.Command(need.Program(t, "docker-compose"), "-f", "compose/compose.yaml", "-f", "compose/"+overlay, "config", "--format", "json")
	cmd.Env = append(os.Environ(), "NODE=city", "DATA="+dir, "OWNER=1000:1000", "GATEWAY_PORT=8443", "PUBLIC_URL=https://localhost:8443")
	out, err := output(cmd)
	var config struct{ Services map[string]composeService }
	if err != nil || json.Unmarshal([]byte(out), &config) != nil {
		t.Fatalf("docker-compose config with %s: %v\n%s", overlay, err, out)
	}
	return config.Services
}

// start runs a service as a plain process, in a folder that holds its volumes and nothing else.
func (s composeService) start(t *testing.T, program string) {
	t.Helper()
	root := t.TempDir()
	for _, volume := range s.Volumes {
		if err := os.MkdirAll(filepath.Dir(root+volume.Target), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.Symlink(volume.Source, root+volume.Target); err != nil {
			t.Fatal(err)
		}
	}
	cmd := exec.CommandContext(t.Context(), program, s.Command[1:]...)
	var log strings.Builder
	cmd.Dir, cmd.Env, cmd.Stderr = root+s.WorkingDir, []string{"PATH=" + os.Getenv("PATH")}, &log
	for name, value := range s.Environment {
		if strings.HasPrefix(value, "/") {
			value = root + value
		}
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if _ = cmd.Wait(); t.Failed() {
			t.Logf("%s:\n%s", s.Command[0], log.String())
		}
	})
}

// No container is run here. Compose checks the files, and the services' commands are run without it.
func TestComposeFiles(t *testing.T) {
	need.Program(t, "docker-compose")
	o := operator{t, &fabrictest.Machine{Program: harness.Program(t), Dir: t.TempDir()}}
	o.do("init city --name city --kind city --prefix 310 --orderers 1 --supervised")
	o.do("found city.request.json")
	o.do("join invitation.json --yes", "Start the parts")

	composeConfig(t, o.network().Dir, "local.yaml")
	services := composeConfig(t, o.network().Dir, "hosts.yaml")
	for name, service := range services {
		for _, volume := range service.Volumes {
			if _, err := os.Stat(volume.Source); err != nil {
				t.Errorf("%s mounts what is not there: %v", name, err)
			}
		}
		if (name == "peer" || name == "orderer") && service.Image != "hyperledger/fabric-"+name+":"+fabric.Version {
			t.Errorf("%s has the image %s", name, service.Image)
		}
	}

	t.Run("ServicesWork", func(t *testing.T) {
		programs, contract := need.Fabric(t), filepath.Join(t.TempDir(), "catalogchain-chaincode")
		if out, err := output(exec.Command("go", "build", "-o", contract, "../cmd/catalogchain-chaincode")); err != nil {
			t.Fatal(out)
		}
		services["orderer"].start(t, filepath.Join(programs, "orderer"))
		services["peer"].start(t, filepath.Join(programs, "peer"))
		services["chaincode"].start(t, contract)
		operator{t, o.Machine}.do("up --no-gateways", "running, leader", "1 of 1 Raft")
	})
}
