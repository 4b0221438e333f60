package main

import (
	"image/color"
	"strings"

	"github.com/boombuler/barcode/qr"
	"github.com/spf13/cobra"

	"github.com/catalogchain/catalogchain/gateway/accounts"
	"github.com/catalogchain/catalogchain/gateway/client"
)

func init() {
	factor := group("authenticator", "Set up your own second factor, and replace its recovery codes")
	enrolling(remote(factor, "set", "Set up an authenticator app, in place of any earlier one", func(c *call) (err error) {
		var change accounts.FactorChange
		var username string
		prompt := newPrompt(c)
		if change.Confirmation, username, err = prompt.confirmation(); err != nil {
			return err
		}
		if change.Enrolment, err = prompt.enrolment(username); err != nil {
			return err
		}
		return answer(c, "POST", "/me/totp", change, func(made accounts.Recovery) { c.giveRecoveryCodes(made.Codes) })
	}))
	remote(factor, "recovery-codes", "Replace your recovery codes", func(c *call) error {
		confirmation, _, err := newPrompt(c).confirmation()
		if err != nil {
			return err
		}
		return answer(c, "POST", "/me/totp/recovery-codes", confirmation, func(made accounts.Recovery) { c.giveRecoveryCodes(made.Codes) })
	})
	remote(factor, "remove", "Sign in by password alone, if the node allows it", func(c *call) error {
		confirmation, _, err := newPrompt(c).confirmation()
		if err != nil {
			return err
		}
		return c.show("POST", "/me/totp/removal", confirmation)
	})
}

// enrolling gives a command that may call enrolment its flag.
func enrolling(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().Bool("own-key", false, "read the authenticator's key, such as a hardware token's, and draw none")
	return cmd
}

// confirmation asks for the factors that the caller's account has, and also returns its username.
func (p prompt) confirmation() (in accounts.Confirmation, username string, err error) {
	var me accounts.Account
	if err := p.do("GET", "/me", nil, &me); err != nil {
		return in, "", err
	}
	if in.Current, err = p.password("Current password"); err == nil && me.Factor {
		in.Code, err = p.password(codeLabel)
	}
	return in, me.Username, err
}

const codeLabel = "Authenticator or recovery code"

func (p prompt) enrolment(username string) (in accounts.Enrolment, err error) {
	if p.flag("own-key") == "true" {
		in.Key, err = p.password("Key")
	} else {
		in.Key = accounts.NewKey()
		if p.lines == nil {
			err = p.drawQR(accounts.KeyAddress(in.Key, username, client.FromEnvironment().URL))
		}
		p.PrintErrf("Add this key to an authenticator app: %s\n", accounts.InGroups(in.Key, " "))
	}
	if err == nil {
		in.KeyCode, err = p.password("Code from the new authenticator")
	}
	return in, err
}

// drawQR puts two rows of modules in each line, black on white whatever the terminal's colors.
func (p prompt) drawQR(text string) error {
	const margin = 2
	code, err := qr.Encode(text, qr.L, qr.Auto)
	if err != nil {
		return err
	}
	size := code.Bounds().Dx()
	dark := func(x, y int) int {
		if min(x, y) >= 0 && max(x, y) < size && code.At(x, y) == color.Black {
			return 1
		}
		return 0
	}
	for y := -margin; y < size+margin; y += 2 {
		var line strings.Builder
		for x := -margin; x < size+margin; x++ {
			line.WriteString([]string{" ", "▀", "▄", "█"}[dark(x, y)+2*dark(x, y+1)])
		}
		p.PrintErrf("\x1b[30;107m%s\x1b[0m\n", &line)
	}
	return nil
}

// giveRecoveryCodes uses standard error, where a shell that captures a token still shows them.
func (c *call) giveRecoveryCodes(codes []string) {
	if len(codes) > 0 {
		c.PrintErrf("Keep these recovery codes apart from the phone. Each works once in place of its code:\n  %s\n", safe(strings.Join(codes, "  ")))
	}
}
