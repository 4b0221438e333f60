package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/pflag"
	"go.yaml.in/yaml/v3"
)

const maxConfigBytes = 1 << 20

// readSettings reads a config file and names every mistake in it. It tries the values on known,
// so that a mistake shows whichever command reads the file and whatever overrides it.
func readSettings(path string, known *pflag.FlagSet) (map[string]stated, error) {
	pairs, shared, err := readPairs(path)
	if err != nil {
		return nil, err
	}
	settings, lines := map[string]stated{}, map[string]int{}
	var errs []error
	for i := 0; i < len(pairs); i += 2 {
		key, value := pairs[i], pairs[i+1]
		g, flag := stated{place: fmt.Sprintf("%s:%d: %s", path, key.Line, key.Value)}, known.Lookup(key.Value)
		var err error
		switch {
		case flag == nil:
			err = unknownSetting(key.Value, known)
		case lines[flag.Name] != 0:
			err = fmt.Errorf("line %d gives it too", lines[flag.Name])
		case annotated(flag, isSecret) && shared:
			err = fmt.Errorf("every user of the machine can read this file; run chmod o-r on it, or give %s%s", flag.Name, secretFile)
		default:
			g.values, err = valuesOf(value, flag, filepath.Dir(path))
		}
		if err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", g.place, err))
			continue
		}
		errs = append(errs, g.set(flag))
		settings[flag.Name], lines[flag.Name] = g, key.Line
	}
	return settings, errors.Join(errs...)
}

// readPairs gives the file's keys and values in turn, and whether everyone may read it.
func readPairs(path string) (pairs []*yaml.Node, shared bool, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, false, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, false, err
	}
	text, err := io.ReadAll(io.LimitReader(file, maxConfigBytes+1))
	if err != nil {
		return nil, false, err
	} else if len(text) > maxConfigBytes {
		return nil, false, fmt.Errorf("%s is over 1 MB, so it is not a config file", path)
	}
	// A line of --- starts another document, whose settings count as well.
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return pairs, info.Mode().Perm()&0o004 != 0, nil
		} else if err != nil {
			return nil, false, fmt.Errorf("%s is not YAML in UTF-8: %s", path, strings.TrimPrefix(err.Error(), "yaml: "))
		}
		if top := document.Content[0]; top.Kind == yaml.MappingNode {
			pairs = append(pairs, top.Content...)
		} else if top.Tag != "!!null" {
			return nil, false, fmt.Errorf("%s:%d: write each setting as name: value, with an ASCII colon and a space", path, top.Line)
		}
	}
}

// valuesOf takes scalars as they are written, so that a prefix such as 0310 keeps its zero.
func valuesOf(node *yaml.Node, flag *pflag.Flag, folder string) (values []string, err error) {
	items := []*yaml.Node{node}
	if node.Kind == yaml.SequenceNode && isList(flag) {
		items = node.Content
	}
	for _, item := range items {
		switch {
		case item.Kind != yaml.ScalarNode:
			return nil, errors.New("give a plain value, in quotes if it starts with a sign such as [")
		case item.Tag == "!!null" || item.Value == "":
			return nil, errors.New("there is no value; for the default, remove the line")
		case annotated(flag, isPath) && !filepath.IsAbs(item.Value):
			values = append(values, filepath.Join(folder, item.Value))
		default:
			values = append(values, item.Value)
		}
	}
	return values, nil
}

func unknownSetting(key string, known *pflag.FlagSet) error {
	spelt := strings.TrimPrefix(strings.Trim(strings.ToLower(strings.ReplaceAll(key, "_", "-")), "-"), "catalogchain-")
	if known.Lookup(spelt) != nil {
		return fmt.Errorf("there is no such setting; write %s", spelt)
	}
	return errors.New("there is no such setting; `catalogchain config sample` shows them all")
}
