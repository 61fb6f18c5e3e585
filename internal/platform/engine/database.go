package engine

import (
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	enumspb "go.temporal.io/api/enums/v1"
	"go.temporal.io/server/common/config"
	sqliteplugin "go.temporal.io/server/common/persistence/sql/sqlplugin/sqlite"
	"go.temporal.io/server/schema/sqlite"
	"google.golang.org/protobuf/types/known/durationpb"
	driver "modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/skeptic/skeptic/internal/platform/system"
)

// retention is how long a finished run stays in the UI. Its verdict stays in
// the store for good.
const retention = 30 * 24 * time.Hour

// databaseName records the schema's versions. The server has no migrations for
// SQLite, so a release that changes them must bring its own.
const databaseName = "temporal-" + sqlite.Version + "-" + sqlite.VisibilityVersion + ".db"

const draftSuffix = ".draft"

func openDatabase(dir string, attributes map[string]enumspb.IndexedValueType) (*config.SQL, error) {
	path := filepath.Join(dir, databaseName)
	defer func() { _ = os.Remove(path + draftSuffix) }() // on Windows, only the next start can
	_, err := os.Stat(path)
	if errors.Is(err, os.ErrNotExist) {
		err = createDatabase(path, attributes)
	} else if cause := damage(path); cause != "" {
		return nil, fmt.Errorf("the engine's database is damaged (%s); move %s aside and run the same command again. "+
			"Stored verdicts are kept, and unfinished runs start anew", cause, dir)
	}
	if err != nil {
		return nil, fmt.Errorf("preparing the engine's database: %w", err)
	}
	return sqlConfig(path, "wal", "full"), nil
}

// damage returns what SQLite finds wrong with the file's content, or "". Any other
// failure is left for the server to meet.
func damage(path string) string {
	db, err := sql.Open("sqlite", "file:"+(&url.URL{Path: path}).EscapedPath()+"?mode=ro")
	if err != nil {
		return ""
	}
	defer func() { _ = db.Close() }()
	var tables int
	var finding string
	err = db.QueryRow("SELECT count(*) FROM sqlite_schema").Scan(&tables)
	if err == nil {
		err = db.QueryRow("PRAGMA quick_check(1)").Scan(&finding)
	}
	failure, _ := errors.AsType[*driver.Error](err)
	switch {
	case failure != nil && failure.Code()&0xff == sqlite3.SQLITE_NOTADB:
		return "it is not a database"
	case failure != nil && failure.Code()&0xff == sqlite3.SQLITE_CORRUPT, err == nil && finding != "ok":
		return "parts of it are missing or overwritten"
	case err == nil && tables == 0:
		return "it is empty"
	}
	return ""
}

// createDatabase builds the file under another name, because a half-made one
// looks finished to the server.
func createDatabase(path string, attributes map[string]enumspb.IndexedValueType) error {
	entries, err := os.ReadDir(filepath.Dir(path))
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if name := entry.Name(); strings.HasPrefix(name, "temporal-") && strings.HasSuffix(name, ".db") {
			return fmt.Errorf("%s was written by a newer skeptic; use that release, or another SKEPTIC_HOME",
				filepath.Join(filepath.Dir(path), name))
		}
	}
	draft := path + draftSuffix
	if err := os.WriteFile(draft, nil, 0o600); err != nil {
		return err
	}
	database := sqlConfig(draft, "memory", "off")
	if err := sqlite.SetupSchema(database); err != nil {
		return err
	}
	settings, err := sqlite.NewNamespaceConfig(clusterName, namespace, false, attributes)
	if err != nil {
		return err
	}
	settings.Detail.Config.Retention = durationpb.New(retention)
	if err := sqlite.CreateNamespaces(database, settings); err != nil {
		return err
	}
	// The server never closes a database, and Windows renames no file that is open.
	content, err := os.ReadFile(draft)
	if err != nil {
		return err
	}
	return system.WriteFile(path, content, 0o600)
}

func sqlConfig(path, journal, synchronous string) *config.SQL {
	return &config.SQL{
		PluginName: sqliteplugin.PluginName,
		// The plugin puts the name into a file: URL as it is.
		DatabaseName:      (&url.URL{Path: path}).EscapedPath(),
		ConnectAttributes: map[string]string{"mode": "rwc", "journal_mode": journal, "synchronous": synchronous},
	}
}
