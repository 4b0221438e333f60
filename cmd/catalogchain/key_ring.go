package main

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/catalogchain/catalogchain/gateway/keys"
	"github.com/catalogchain/catalogchain/gateway/rotation"
)

func (s *serving) addKeyFlags(flags *pflag.FlagSet) {
	pathVar(flags, &s.keys.Master, "master-key", "", "a `file` outside the data folder with the key that locks the node's keys; made if it is not there")
	flags.StringVar(&s.keys.Cipher, "cipher", keys.AES, "what a new node encrypts with: "+strings.Join(keys.Ciphers, " or "))
	flags.StringVar(&s.keys.Digest, "digest", keys.SHA256, "what a new node digests its data with: "+strings.Join(keys.Digests, " or "))
	for name, choices := range map[string][]string{"cipher": keys.Ciphers, "digest": keys.Digests} {
		checked(flags, name, func(text string) error {
			if !slices.Contains(choices, text) {
				return fmt.Errorf("%q is not %s", text, strings.Join(choices, " or "))
			}
			return nil
		})
	}
}

func init() {
	ring := group("keys", "Rotate the keys that encrypt the node's data at rest")
	remote(ring, "status", "Show the key in use, and how far its rotation has come", showKeyRing)
	rotate := remote(ring, "rotate", "Make a new key, and put every file and secret under it", func(c *call) error {
		return changeKeyRing(c, "/key-ring/rotations", c.fields("cipher", "digest"))
	})
	rotate.Flags().String("cipher", "", "for new data: "+strings.Join(keys.Ciphers, " or ")+" (default: as before)")
	rotate.Flags().String("digest", "", "for new data: "+strings.Join(keys.Digests, " or ")+" (default: as before)")
	destroy := remote(ring, "destroy", "Destroy the earlier keys, once nothing is left under them", func(c *call) error {
		return changeKeyRing(c, "/key-ring/destructions", nil)
	})
	for _, flags := range []*pflag.FlagSet{rotate.Flags(), destroy.Flags()} {
		flags.Bool("no-wait", false, "return as soon as the work has begun")
	}
}

func showKeyRing(c *call) error {
	return c.show("GET", "/key-ring", nil, "state", "key", "cipher", "digest", "master", "files", "secrets", "unreadable", "waits=problem.en")
}

// changeKeyRing waits for the work to end, or to be held up.
func changeKeyRing(c *call, path string, body any) error {
	var ring rotation.KeyRing
	err := c.do("POST", path, body, &ring)
	for err == nil && c.flag("no-wait") != "true" && (ring.State == rotation.Rewrapping || ring.State == rotation.Destroying) {
		time.Sleep(200 * time.Millisecond)
		ring = rotation.KeyRing{}
		if err = c.do("GET", "/key-ring", nil, &ring); err == nil && ring.Problem != nil {
			err = fmt.Errorf("%s; the node keeps trying, see: catalogchain keys status", ring.Problem.EN)
		}
	}
	if err != nil {
		return err
	}
	return showKeyRing(c)
}
