package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// A setting is a flag of serve. Its name is also its key in the config file and, in capitals, the
// end of its environment variable. The flag's annotations say the rest.
const (
	isPath   = "path"   // a relative value in the config file starts from that file's folder
	isSecret = "secret" // never on the command line, which every user of the machine can read
	givenAt  = "origin" // the variable or line that set it

	secretFile = "-file"
)

func annotate(flag *pflag.Flag, key string, values ...string) {
	if flag.Annotations == nil {
		flag.Annotations = map[string][]string{}
	}
	flag.Annotations[key] = values
}

func annotated(flag *pflag.Flag, key string) bool {
	_, ok := flag.Annotations[key]
	return ok
}

// pathVar defines a setting that names a file or folder.
func pathVar(flags *pflag.FlagSet, into *string, name, value, usage string) {
	flags.StringVar(into, name, value, usage)
	annotate(flags.Lookup(name), isPath)
}

// secretVar defines a setting that the file or the environment gives, and beside it NAME-file,
// which names a file that holds it.
func secretVar(flags *pflag.FlagSet, into *string, name, usage string) {
	flags.StringVar(into, name, "", usage)
	flags.Lookup(name).Hidden = true
	annotate(flags.Lookup(name), isSecret)
	pathVar(flags, new(string), name+secretFile, "", "a `file` that holds "+usage+"; or set "+variableOf(name))
}

// checked has each value of a setting pass a check as it is given, so that a mistake is named by its place.
func checked(flags *pflag.FlagSet, name string, check func(value string) error) {
	flag := flags.Lookup(name)
	flag.Value = checkedValue{flag.Value, check}
}

type checkedValue struct {
	pflag.Value
	check func(string) error
}

func (v checkedValue) Set(text string) error {
	if err := v.Value.Set(text); err != nil {
		return err
	}
	if err := v.check(text); err != nil {
		return failedCheck{err}
	}
	return nil
}

// failedCheck is about a value of the right type.
type failedCheck struct{ error }

func variableOf(name string) string {
	return "CATALOGCHAIN_" + strings.ToUpper(strings.ReplaceAll(name, "-", "_"))
}

func isList(flag *pflag.Flag) bool { return strings.HasSuffix(flag.Value.Type(), "Slice") }

// origin names a setting as the operator gave it.
func origin(flag *pflag.Flag) string {
	if place := flag.Annotations[givenAt]; place != nil {
		return place[0]
	}
	return "--" + flag.Name
}

// configurable lets the environment and a config file give those of a command's flags that are
// settings of serve. A flag comes before a variable, and a variable before the file.
func configurable(cmd *cobra.Command) {
	cmd.Flags().String("config", "", "a YAML `file` of settings, such as config sample prints; or set "+variableOf("config"))
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error { return configure(cmd.Flags()) }
}

func configure(flags *pflag.FlagSet) error {
	known := allSettings()
	path := flags.Lookup("config").Value.String()
	if !flags.Changed("config") {
		path = os.Getenv(variableOf("config"))
	}
	var inFile map[string]stated
	if path != "" {
		var err error
		if inFile, err = readSettings(path, known); err != nil {
			return err
		}
	}
	var errs []error
	known.VisitAll(func(setting *pflag.Flag) {
		flag := flags.Lookup(setting.Name)
		switch {
		case flag == nil:
		case flag.Changed && annotated(flag, isSecret):
			errs = append(errs, fmt.Errorf("every user of the machine can read a command line: give --%s%s or %s", flag.Name, secretFile, variableOf(flag.Name)))
		case flag.Changed:
		case os.Getenv(variableOf(flag.Name)) != "":
			errs = append(errs, stated{variableOf(flag.Name), []string{os.Getenv(variableOf(flag.Name))}}.set(flag))
		case inFile[flag.Name].place != "":
			errs = append(errs, inFile[flag.Name].set(flag))
		}
	})
	flags.VisitAll(func(flag *pflag.Flag) {
		if annotated(flag, isSecret) {
			errs = append(errs, readSecret(flag, flags.Lookup(flag.Name+secretFile)))
		}
	})
	return errors.Join(errs...)
}

// stated is a setting's value, or a list's values, and the place that gives it.
type stated struct {
	place  string
	values []string
}

var typeNames = map[string]string{
	"bool": "true or false", "int": "a whole number", "int64": "a whole number", "uint": "a whole number", "uint64": "a whole number",
	"float64": "a number", "duration": "a length of time, such as 90s, 15m or 24h",
}

func (g stated) set(flag *pflag.Flag) error {
	for _, value := range g.values {
		err := flag.Value.Set(value)
		if kind, ok := typeNames[flag.Value.Type()]; ok && err != nil && !errors.As(err, new(failedCheck)) {
			err = fmt.Errorf("%q is not %s", value, kind)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", g.place, err)
		}
	}
	flag.Changed = len(g.values) > 0
	annotate(flag, givenAt, g.place)
	return nil
}

func readSecret(secret, file *pflag.Flag) error {
	if !file.Changed {
		return nil
	} else if secret.Changed {
		return fmt.Errorf("give either %s or %s", origin(secret), origin(file))
	}
	text, err := os.ReadFile(file.Value.String())
	if err != nil {
		return fmt.Errorf("%s: %w", origin(file), err)
	}
	return stated{origin(file), []string{strings.TrimRight(strings.TrimPrefix(string(text), "\ufeff"), "\r\n")}}.set(secret)
}
