package fabric_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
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
	cmd := exec.Command(need.Program(t, "docker-compose"), "-f", "../compose/compose.yaml", "-f", "../compose/"+overlay, "config", "--format", "json")
	cmd.Env = append(os.Environ(), "NODE=city", "DATA="+dir, "OWNER=1000:1000", "GATEWAY_PORT=8443", "PUBLIC_URL=https://localhost:8443")
	out, err := output(cmd)
	var config struct{ Services map[string]composeService }
	if err != nil || json.Unmarshal([]byte(out), &config) != nil {
		t.Fatalf("docker-compose config with %s: %v\n%s", overlay, err, out)
	}
	return config.Services
}

// command is a service as a plain process, in a folder that holds its volumes and nothing else.
func (s composeService) command(t *testing.T, program string, more ...string) *exec.Cmd {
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
	inRoot := func(value string) string {
		if strings.HasPrefix(value, "/") {
			return root + value
		}
		return value
	}
	cmd := exec.CommandContext(t.Context(), program)
	cmd.Dir, cmd.Env = root+s.WorkingDir, []string{"PATH=" + os.Getenv("PATH")}
	for _, arg := range slices.Concat(s.Command[1:], more) {
		cmd.Args = append(cmd.Args, inRoot(arg))
	}
	for name, value := range s.Environment {
		cmd.Env = append(cmd.Env, name+"="+inRoot(value))
	}
	// In a container the folders above a volume are root's, so the service could not write there.
	before, _ := filepath.Glob(root + "/*/*")
	t.Cleanup(func() {
		after, _ := filepath.Glob(root + "/*/*")
		for _, path := range after {
			if folder, err := os.Lstat(filepath.Dir(path)); err == nil && folder.IsDir() && !slices.Contains(before, path) {
				t.Errorf("%s wrote %s, outside its volumes", s.Command, strings.TrimPrefix(path, root))
			}
		}
	})
	return cmd
}

// start runs a service until the test ends, and returns what reads its output.
func (s composeService) start(t *testing.T, program string, more ...string) (said func() string) {
	t.Helper()
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	cmd := s.command(t, program, more...)
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	said = func() string {
		text, _ := os.ReadFile(log.Name())
		return string(text)
	}
	t.Cleanup(func() {
		if _ = cmd.Wait(); t.Failed() {
			t.Logf("%s:\n%s", s.Command[0], said())
		}
	})
	return said
}

// pretendDocker runs our image's commands as plain processes, and has Compose check its files and start nothing.
const pretendDocker = `#!/bin/sh
case $1 in
run) cd "${6%:*}" && shift 10 && exec "$PROGRAM" "$@" ;;
compose) exec docker-compose "$2" "$3" "$4" "$5" config --quiet ;;
esac
`

func TestComposeScriptFoundsThreeNodes(t *testing.T) {
	need.Program(t, "docker-compose")
	docker, dir := harness.File(t, "docker", pretendDocker), t.TempDir()
	if err := os.Chmod(docker, 0o700); err != nil {
		t.Fatal(err)
	}
	for _, action := range []string{"up", "down", "up"} {
		cmd := exec.Command("../compose/local.sh", action, dir)
		cmd.Env = append(os.Environ(), "PATH="+filepath.Dir(docker)+":"+os.Getenv("PATH"), "PROGRAM="+harness.Program(t))
		if out, err := output(cmd); err != nil {
			t.Fatalf("local.sh %s: %v\n%s", action, err, out)
		}
	}
	for _, id := range []string{"city", "district", "audit"} {
		network, err := fabric.Open(filepath.Join(dir, id), fabric.Application{}, id)
		if err != nil {
			t.Fatal(err)
		}
		// The Compose files assume the usual ports.
		if node := network.Node(id); len(node.Founding()) != 3 || node.GatewayPort != fabric.DefaultGatewayPort {
			t.Errorf("%s has joined with %v, and its gateway's port is %d", id, node.Founding(), node.GatewayPort)
		}
	}
}

// No container is run here. Compose checks the files, and the services' commands are run without it.
func TestComposeFiles(t *testing.T) {
	need.Program(t, "docker-compose")
	o := operator{t, &fabrictest.Machine{Program: harness.Program(t), Dir: t.TempDir()}}
	o.do("init city --name city --kind city --prefix 310 --orderers 1 --supervised")
	o.refused("init city --orderers 3", "exists already")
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
		if out, err := output(exec.Command("go", "build", "-o", contract, "../../cmd/catalogchain-chaincode")); err != nil {
			t.Fatal(out)
		}
		services["orderer"].start(t, filepath.Join(programs, "orderer"))
		services["peer"].start(t, filepath.Join(programs, "peer"))
		services["chaincode"].start(t, contract)
		if out, err := output(services["admin"].command(t, o.Program, "--timeout=3m")); err != nil || !strings.Contains(out, "running, leader") {
			t.Fatalf("admin: %v\n%s", err, out)
		}
		said := services["gateway"].start(t, o.Program, "--listen=127.0.0.1:0")
		harness.Eventually(t, "the gateway", func() bool { return strings.Contains(said(), "is ready at https://localhost:8443") })
	})
}
