package cli

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skeptic/skeptic/internal/app/target"
	"github.com/skeptic/skeptic/internal/core/badinput"
	"github.com/skeptic/skeptic/internal/evidence/issuefile"
)

// registerWhere adds the flags that name the code to judge.
func registerWhere(cmd *cobra.Command, where *target.Where, at string) {
	registerRepo(cmd, where)
	cmd.Flags().StringVar(&where.At, "at", "", at)
}

func registerRepo(cmd *cobra.Command, where *target.Where) {
	cmd.Flags().StringVarP(&where.Repo, "repo", "R", "", "the repository, as `[HOST/]OWNER/REPO`")
	cmd.Flags().StringVarP(&where.Dir, "dir", "C", "", "a clone in `DIR`, bare or not (default: the current one, else a cached clone of -R)")
	cobra.CheckErr(cmd.MarkFlagDirname("dir"))
}

// choice is a flag that takes one of a few words, or with many set a list of them.
type choice[T ~string] struct {
	allowed []T
	one     *T
	many    *[]T
}

func (c choice[T]) register(cmd *cobra.Command, name, usage string) {
	cmd.Flags().Var(c, name, usage+": "+strings.Join(c.words(), ", "))
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(c.words(), cobra.ShellCompDirectiveNoFileComp)))
}

func (c choice[T]) words() []string {
	words := make([]string, len(c.allowed))
	for i, word := range c.allowed {
		words[i] = string(word)
	}
	return words
}

func (c choice[T]) Type() string { return "string" }

func (c choice[T]) String() string {
	if c.one == nil {
		return ""
	}
	return string(*c.one)
}

func (c choice[T]) Set(text string) error {
	words := []string{text}
	if c.many != nil {
		words = strings.Split(text, ",")
	}
	for _, word := range words {
		chosen := T(strings.TrimSpace(word))
		switch {
		case !slices.Contains(c.allowed, chosen):
			return fmt.Errorf("choose from %s", strings.Join(c.words(), ", "))
		case c.many != nil:
			*c.many = append(*c.many, chosen)
		default:
			*c.one = chosen
		}
	}
	return nil
}

// withInput opens a file, or standard input for "-", for the length of read.
func (sh *shell) withInput(path string, read func(name string, r io.Reader) error) error {
	if path == "-" {
		return read("standard input", sh.In)
	}
	file, err := os.Open(path)
	if err != nil {
		return badinput.Errorf("%w; check the path", err)
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	switch {
	case err != nil:
		return err
	case info.IsDir():
		return badinput.Errorf("%s is a folder; name a file", path)
	case info.Size() > issuefile.MaxFromBytes:
		return badinput.Errorf("%s is over the limit of 1 GiB for an input file; split it", path)
	}
	return read(path, file)
}
