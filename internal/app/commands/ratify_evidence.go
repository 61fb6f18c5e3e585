package commands

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/skeptic/skeptic/internal/core/badinput"
	"github.com/skeptic/skeptic/internal/core/glob"
	"github.com/skeptic/skeptic/internal/core/storekey"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/judge/contractfile"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/platform/store"
)

// storeEvidence stores each cited file that lies outside git, under its hash. If a
// file does not exist, the run reports it as missing.
func (s *submission) storeEvidence(ctx context.Context) error {
	if s.req.Untrusted || s.req.NoLooseFiles {
		return nil
	}
	for _, reference := range s.in.Contract.Evidence {
		path, _, _ := contractfile.SplitRange(reference)
		inGit, err := s.belongsToGit(ctx, path)
		if err != nil {
			return err
		}
		if inGit {
			continue
		}
		content, err := s.readBeside(path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return badinput.Errorf("the evidence %s cannot be used: %w; cite an ordinary file of at most %d MiB in the contract's folder", path, err, gitrepo.MaxFileBytes>>20)
		}
		file := verdict.Evidence{Type: verdict.EvidenceFile, Path: path, SHA256: store.Hash(content), InWorkTree: s.inWorkTree(path)}
		if err := s.Store.Put(ctx, storekey.File(file.SHA256), content); err != nil {
			return err
		}
		s.in.Evidence = verdict.AppendNew(s.in.Evidence, file)
	}
	return nil
}

// belongsToGit reports whether path must be read from git. That includes ground truth
// and files that the result deleted, so that a loose file cannot replace them.
func (s *submission) belongsToGit(ctx context.Context, path string) (bool, error) {
	for _, commit := range []string{s.result.Source.Commit, s.base.commit} {
		if commit == "" {
			continue
		}
		if tree, err := s.result.Repo.Tree(ctx, commit); err != nil || tree.Has(path) {
			return true, err
		}
	}
	return glob.List(s.in.Contract.GroundTruth).Match(path), nil
}

// inWorkTree reports whether a file beside the contract lies in the repository, where
// a check would take it for part of the result.
func (s *submission) inWorkTree(path string) bool {
	return s.contractPath != "" || s.pathInRepo(filepath.Join(filepath.Dir(s.req.ContractFile), path)) != ""
}

// readBeside reads a file from the contract's folder, or from the current folder if
// the contract is not a file. It follows no link out of that folder, since the
// executor may have made the link and a model will see the file.
func (s *submission) readBeside(path string) ([]byte, error) {
	dir := filepath.Dir(s.req.ContractFile)
	if s.contractPath != "" && s.root != "" {
		dir, path = s.root, filepath.Join(filepath.Dir(s.contractPath), path)
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer func() { _ = root.Close() }()
	switch info, err := root.Stat(path); {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a file")
	case info.Size() > gitrepo.MaxFileBytes:
		return nil, errors.New("it is too large")
	}
	return root.ReadFile(path)
}
