package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"path"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/catalogchain/catalogchain/gateway/accounts"
)

func init() {
	login := tokenFlags(remote(root, "login USERNAME", "Give a password and print an API token", func(c *call) error {
		password, err := newPrompt(c).password("Password")
		if err != nil {
			return err
		}
		body := c.fields("label", "days")
		body["username"], body["password"] = c.args[0], password
		return printToken(c, "/login", body)
	}))
	login.Example = "  export CATALOGCHAIN_TOKEN=$(catalogchain login admin)"

	remote(root, "whoami", "Show the account that the token belongs to", func(c *call) error {
		return c.show("GET", "/me", nil, accountFields...)
	})

	accept := remote(group("account", ""), "accept LINK", "Choose a password through a one-time link", func(c *call) error {
		password, err := newPrompt(c).newPassword()
		if err != nil {
			return err
		}
		body := c.fields("username", "name")
		body["secret"], body["password"] = path.Base(c.args[0]), password
		return c.show("POST", "/links/accept", body, accountFields...)
	})
	accept.Flags().String("username", "", "the username, if the link makes an administrator")
	accept.Flags().String("name", "", "the name to show, if the link makes an administrator")

	remote(group("account", ""), "password", "Change your own password", func(c *call) (err error) {
		var change accounts.PasswordChange
		prompt := newPrompt(c)
		if change.Current, err = prompt.password("Current password"); err != nil {
			return err
		}
		if change.Password, err = prompt.newPassword(); err != nil {
			return err
		}
		return c.show("POST", "/me/password", change)
	})

	token := group("token", "Make, list and revoke your own API tokens")
	tokenFlags(remote(token, "create", "Print a new token", func(c *call) error {
		return printToken(c, "/tokens", c.fields("label", "days"))
	}))
	paged(remote(token, "list", "List tokens", func(c *call) error {
		return c.list(c.path("/tokens"), "id", "label", "created=created_at", "used=used_at", "expires=expires_at")
	}))
	remote(token, "revoke ID", "End a token at once", func(c *call) error {
		return c.show("DELETE", c.path("/tokens/{}"), nil)
	})
}

func tokenFlags(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().String("label", "", "what the token is for")
	cmd.Flags().Int("days", accounts.DefaultTokenDays, "how long the token lasts")
	return cmd
}

// printToken prints the secret alone, so that a shell can capture it.
func printToken(c *call, path string, body any) error {
	return answer(c, "POST", path, body, func(t accounts.Token) { c.say("%s", t.Secret) })
}

// prompt reads passwords from the terminal without showing them, or else one a line from standard
// input. They are never arguments, which other users of the machine can see.
type prompt struct {
	*call
	lines *bufio.Scanner // nil on a terminal
}

func newPrompt(c *call) prompt {
	if term.IsTerminal(int(os.Stdin.Fd())) {
		return prompt{call: c}
	}
	return prompt{c, bufio.NewScanner(c.InOrStdin())}
}

func (p prompt) password(label string) (string, error) {
	if p.lines != nil {
		if !p.lines.Scan() {
			return "", fmt.Errorf("standard input has no line with the %s", strings.ToLower(label))
		}
		return p.lines.Text(), nil
	}
	stdin := int(os.Stdin.Fd())
	state, err := term.MakeRaw(stdin) // in raw mode Ctrl-C ends the read, and the terminal is put back
	if err != nil {
		return "", err
	}
	defer func() { _ = term.Restore(stdin, state) }()
	return term.NewTerminal(terminal{}, "").ReadPassword(label + ": ")
}

func (p prompt) newPassword() (string, error) {
	password, err := p.password("New password")
	if err != nil || p.lines != nil {
		return password, err
	}
	again, err := p.password("The same again")
	if err == nil && again != password {
		return "", errors.New("the two passwords differ")
	}
	return password, err
}

// terminal prompts on standard error, leaving standard output to the answer.
type terminal struct{}

func (terminal) Read(p []byte) (int, error)  { return os.Stdin.Read(p) }
func (terminal) Write(p []byte) (int, error) { return os.Stderr.Write(p) }
