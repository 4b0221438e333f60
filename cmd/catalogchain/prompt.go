package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"strings"

	"golang.org/x/term"
)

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
