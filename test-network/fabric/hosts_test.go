package fabric_test

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/catalogchain/catalogchain/network/fabric"
	"github.com/catalogchain/catalogchain/test-network/harness"
	"github.com/catalogchain/catalogchain/test-network/need"
)

// lan is a switch with hosts on it, each a network namespace. Nothing joins it to the machine's own network.
type lan struct {
	t    *testing.T
	name string
}

func newLAN(t *testing.T) lan {
	t.Helper()
	need.Fabric(t)
	if os.Geteuid() != 0 {
		t.Skip("needs root, to make network namespaces")
	}
	need.Program(t, "ip")
	l := lan{t, fmt.Sprint("catalogchain-", os.Getpid())}
	l.namespace(l.name)
	l.ip("-n %s link add switch up type bridge", l.name)
	return l
}

func (l lan) ip(format string, args ...any) {
	l.t.Helper()
	line := fmt.Sprintf(format, args...)
	if out, err := exec.Command("ip", strings.Fields(line)...).CombinedOutput(); err != nil {
		l.t.Fatalf("ip %s: %v\n%s", line, err, out)
	}
}

func (l lan) namespace(name string) {
	l.ip("netns add %s", name)
	l.t.Cleanup(func() { l.ip("netns delete %s", name) })
}

// host adds the host 192.0.2.number.
func (l lan) host(number int) operator {
	name := fmt.Sprint(l.name, "-", number)
	l.namespace(name)
	l.ip("-n %s link add port%d up master switch type veth peer name eth0 netns %s", l.name, number, name)
	l.ip("-n %s address add 192.0.2.%d/24 dev eth0", name, number)
	l.ip("-n %s link set eth0 up", name)
	l.ip("-n %s link set lo up", name)
	return newOperator(l.t, "ip", "netns", "exec", name)
}

// listening lists the addresses on which a host listens, other than loopback.
func listening(o operator) []string {
	o.t.Helper()
	out, err := exec.Command(o.Enter[0], append(o.Enter[1:], "ss", "-Hltn")...).Output()
	if err != nil {
		o.t.Fatal(err)
	}
	var ports []string
	for line := range strings.Lines(string(out)) {
		if address := strings.Fields(line)[3]; !strings.HasPrefix(address, "127.0.0.1:") {
			ports = append(ports, address[strings.LastIndex(address, ":")+1:])
		}
	}
	slices.Sort(ports)
	return ports
}

func TestFabricAcrossHosts(t *testing.T) {
	lan := newLAN(t)
	city, district, audit := lan.host(1), lan.host(2), lan.host(3)
	hosts := []operator{city, district, audit}
	for i, id := range []string{"city", "district", "audit"} {
		hosts[i].do(fmt.Sprintf("init %s --name %[1]s --kind %[1]s --prefix %d --host 192.0.2.%d --orderers 1", id, 310+i, i+1))
		hosts[i].send(id+".request.json", city)
	}
	city.do("found city.request.json district.request.json audit.request.json", "2 of 3 Raft orderers")

	// The first to join waits in vain, says for what, and goes on later.
	city.send("invitation.json", district)
	district.refused("join invitation.json --yes --timeout 5s", "while waiting for district")
	var joining errgroup.Group
	for _, host := range hosts {
		city.send("invitation.json", host)
		joining.Go(func() error {
			_, err := host.try("join invitation.json --yes")
			return err
		})
	}
	if err := joining.Wait(); err != nil {
		t.Fatal(err)
	}
	for _, host := range hosts {
		host.do("status --check")
		if ports := listening(host); !slices.Equal(ports, []string{"7050", "7051", "8443"}) {
			t.Errorf("a host listens on %v, and not on just the documented ports", ports)
		}
	}

	// The audit office's host is lost. The others write on, and replace its orderer without it.
	lan.ip("-n %s link set port3 down", lan.name)
	district.do("up")
	city.refused("status --check", "the endorser audit does not answer")
	city.change("remove-orderer 192.0.2.3:7050", city, district)

	east := lan.host(4)
	east.do("init east --name 东区 --prefix 320 --host 192.0.2.4")
	east.send("east.request.json", city)
	city.change("add-node east.request.json", city, district)
	city.do("invite")
	city.send("invitation.json", east)
	east.do("join invitation.json --yes")
	east.change("add-orderer", city, district)
	east.status().Want(t, `orderers=["192.0.2.1:7050","192.0.2.2:7050","192.0.2.4:7050"]`)

	// The new orderer counts: the quorum holds without one of the founding two.
	parts := district.network().Parts()
	district.kill(parts[slices.IndexFunc(parts, func(p fabric.Part) bool { return p.Kind == fabric.OrdererPart })])
	city.do("up")

	// The lost host returns, catches up, and learns that its orderer is no longer one.
	lan.ip("-n %s link set port3 up", lan.name)
	audit.do("up")
	if left := audit.running(fabric.OrdererPart); len(left) > 0 {
		t.Errorf("%v still runs", left)
	}
	harness.Eventually(t, "the city to see the audit office again", func() bool {
		_, err := city.try("status --check")
		return err == nil
	})
}
