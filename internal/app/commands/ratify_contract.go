package commands

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/badinput"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/judge/contractfile"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
)

func (s *submission) contractName() string { return cmp.Or(s.req.ContractFile, "the contract") }

// readContract finds the contract and the base. A contract can name a base, and a base
// can hold the contract. So it starts from a base that the executor cannot choose.
func (s *submission) readContract(ctx context.Context) (err error) {
	if s.base, err = s.trustedBase(ctx); err != nil {
		return err
	}
	s.contractPath = s.findContractPath()
	committed, err := s.readCommitted(ctx, s.base)
	if err == nil && !committed {
		err = s.readGiven(ctx)
	}
	if err != nil {
		return err
	}
	var doubt error
	if committed {
		// The contract may name the base only if the executor cannot have edited it.
		if _, doubt = s.holdsResult(ctx, s.base); doubt != nil && !s.neverEdited(ctx) {
			return doubt
		}
	}
	from := s.base
	if err := s.followBase(ctx); err != nil {
		return err
	}
	if committed {
		again, err := s.readCommitted(ctx, s.base)
		if err != nil {
			return err
		}
		if again {
			from = s.base
		} else if doubt != nil {
			return doubt
		}
		s.note("The contract is %s as %s has it.", s.contractPath, from.name)
	}
	return s.settleBase(ctx)
}

// neverEdited reports whether the base's history shows the contract being
// added, and no other change to it.
func (s *submission) neverEdited(ctx context.Context) bool {
	repo := s.clone.Repo
	commits, err := repo.Log(ctx, gitrepo.LogQuery{From: []string{s.base.commit}, Paths: []string{s.contractPath}, Max: 2})
	return err == nil && len(commits) == 1 && !repo.Shallow()
}

// followBase moves to the base that the contract names, unless the caller named
// one or the contract is the executor's.
func (s *submission) followBase(ctx context.Context) (err error) {
	named := s.in.Contract.Base
	if s.req.Untrusted {
		s.note("The contract is the executor's own, so it has no say in the base.")
	} else if named != "" && s.req.Base == "" {
		s.base, err = s.namedBase(ctx, named)
	}
	return err
}

// findContractPath returns the contract's path in the repository, or "" if it lies
// elsewhere. No link inside the work tree is followed, since the result can make one.
func (s *submission) findContractPath() string {
	file := s.req.ContractFile
	if file == "" {
		return ""
	}
	if _, err := os.Stat(file); s.root == "" && err != nil && filepath.IsLocal(file) {
		return filepath.ToSlash(filepath.Clean(file)) // a bare clone has it only in its commits
	}
	return s.pathInRepo(file)
}

// pathInRepo returns a file's path from the root of the work tree, or "" if it lies elsewhere.
func (s *submission) pathInRepo(file string) string {
	root, err := os.Stat(s.root)
	path, pathErr := absolute(file)
	if err != nil || pathErr != nil {
		return ""
	}
	inRepo := ""
	for dir := filepath.Dir(path); ; dir = filepath.Dir(dir) {
		if info, err := os.Stat(dir); err == nil && os.SameFile(info, root) {
			inRepo = strings.TrimPrefix(path[len(dir):], string(filepath.Separator))
		}
		if dir == filepath.Dir(dir) {
			return filepath.ToSlash(inRepo)
		}
	}
}

// absolute starts from the real current folder, which $PWD may name through a link.
func absolute(file string) (string, error) {
	if filepath.IsAbs(file) {
		return filepath.Clean(file), nil
	}
	dir, err := os.Getwd()
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	return filepath.Join(dir, file), err
}

// readCommitted reads the contract from b, and reports whether b has it.
func (s *submission) readCommitted(ctx context.Context, b base) (bool, error) {
	if s.contractPath == "" || b.commit == "" {
		return false, nil
	}
	text, err := s.clone.Repo.File(ctx, b.commit, s.contractPath)
	if errors.Is(err, gitrepo.ErrNotFound) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	if s.in.Contract, err = contractfile.Parse(s.contractPath, bytes.NewReader(text)); err != nil {
		return false, badinput.Errorf("%w (as committed on %s, at %s)", err, b.name, verdict.Short(b.commit))
	}
	return true, nil
}

// readGiven reads a contract that the base does not have. It refuses one that the result adds.
func (s *submission) readGiven(ctx context.Context) (err error) {
	if s.req.ContractFile == "" {
		s.in.Contract, err = badinput.Wrap(contractfile.Parse(s.contractName(), bytes.NewReader(s.req.Contract)))
		return err
	}
	if s.contractPath != "" {
		if err := s.refuseAdded(ctx); err != nil {
			return err
		}
		s.note("The contract is the uncommitted file %s, which anyone with the work tree can edit.", s.contractPath)
	}
	file, err := os.Open(s.req.ContractFile)
	if err != nil {
		return badinput.Errorf("%w; check the path, or start from `skeptic ratify --example`", err)
	}
	defer func() { _ = file.Close() }()
	s.in.Contract, err = badinput.Wrap(contractfile.Parse(s.contractName(), file))
	return err
}

func (s *submission) refuseAdded(ctx context.Context) error {
	tree, err := s.result.Repo.Tree(ctx, s.result.Source.Commit)
	if err != nil {
		return err
	}
	// The file itself, or a link that leads to it.
	brings := func(e gitrepo.Entry) bool {
		return strings.EqualFold(e.Path, s.contractPath) || strings.HasPrefix(s.contractPath, e.Path+"/")
	}
	if !slices.ContainsFunc(tree.Entries, brings) {
		return nil
	}
	where := "this clone shows no default branch to read it from"
	if s.base.commit != "" {
		where = fmt.Sprintf("the base %s does not have it", s.base.name)
	}
	return badinput.Errorf("%s is part of the result, and %s, so the executor may have written it; "+
		"name a base that has it with --base, keep it outside the repository, or vouch for it with `skeptic ratify - < %s`", s.contractPath, where, s.req.ContractFile)
}
