# Gets, compiles and tests Rust crates for skeptic. The first argument names a step below.
set -eu
lists=$(dirname "$0")

# download DEPENDENCIES [DAY] vendors the crates. With a day, the tree has no Cargo.lock.
download() {
	# Cargo reads no manifest whose targets lack their files.
	while read -r file; do
		mkdir -p "$(dirname "$lists/../tree/$file")"
		echo 'fn main() {}' >"$lists/../tree/$file"
	done <"$lists/targets.txt"
	export CARGO_HOME="$HOME/.cargo" CARGO_NET_OFFLINE=false
	if [ $# -gt 1 ] && ! resolve "$2"; then
		echo "Nothing resolves as of $2, so the newest versions are used."
		rm -f Cargo.lock
	fi
	CARGO_RESOLVER_INCOMPATIBLE_RUST_VERSIONS=fallback cargo vendor --respect-source-config "$1/vendor" >"$1/config.toml" 2>"$lists/said" ||
		{ cat "$lists/said"; exit 1; }
	# The project's Cargo may be too old for this file. It finds the same versions among the vendored.
	[ $# -eq 1 ] || rm Cargo.lock
}

# resolve DAY writes the Cargo.lock of that day. Cargo passes over a version that was yanked since,
# and has no option against that. So if that leaves none, it resolves from its copy of the index,
# with those marks removed.
resolve() {
	lock() { RUSTC_BOOTSTRAP=1 cargo generate-lockfile -q -Zunstable-options --publish-time "$@" 2>"$lists/said"; }
	day=$1T00:00:00Z asked=
	lock "$day" && return
	cargo generate-lockfile -q 2>/dev/null || true # copies most of what is needed
	mkdir -p "$lists/lookup"
	while :; do
		grep -rlE '"yanked": ?true' "$CARGO_HOME/registry/index" | xargs -r sed -i -E 's/"yanked": ?true/"yanked":false/g'
		lock "$day" --offline && return
		missing=$(sed -n -E 's/^(error: no matching package named `|searched package name: `)([A-Za-z0-9_-]+)`.*/\2/p' "$lists/said")
		case " $asked " in *" $missing "*) sed 's/^error/note/' "$lists/said" && return 1 ;; esac
		asked="$asked $missing"
		printf '[package]\nname = "skeptic-lookup"\nversion = "0.0.0"\n[lib]\npath = "lib.rs"\n[dependencies]\n%s = "*"\n' "$missing" >"$lists/lookup/Cargo.toml"
		lock "$day" --manifest-path "$lists/lookup/Cargo.toml" || true
	done
}

# install DEPENDENCIES FEATURES compiles the dependencies, for an empty copy of the crate.
install() {
	configure "$1"
	# Whatever fails here is compiled again in the export, which reports it.
	CARGO_TARGET_DIR="$1/target" cargo test --no-run --lib --features "$2" || true
	mkdir -p "$1/target"
}

# link DEPENDENCIES gives the export its own copy of what was compiled, since Cargo writes there.
link() {
	configure "$1"
	cp -Rp "$1/target" .
}

configure() {
	mkdir -p "$CARGO_HOME"
	cp "$1/config.toml" "$CARGO_HOME"
}

# gates FILE NAME prints the features that the file, or the test in it, is compiled only with.
gates() {
	tr -d ' \t\r\n' <"$1" | grep -oE "#!\[cfg\([^]]*\]|(#\[[^]]*\])+(pub)?(async)?fn$2\(" | sed -E 's/cfg_attr[^]]*//g; s/not\(([^()]|\([^()]*\))*\)//g' |
		grep -oE 'feature="[^"]+"' | cut -d'"' -f2 | tr '\n' ' '
}

# defined FILE NAME MODULE reads Cargo's list of tests, and prints those of that name in the file.
defined() {
	namesakes=$(grep -rlE --include='*.rs' --exclude-dir=target "fn +$2 *\(" . | grep -cvxF "./$1" || true)
	below=${1%.rs}
	case $3:$1 in :* | */mod.rs) below=$(dirname "$1") ;; esac
	sed -n -E "s/^((.*::)?$2): test$/\1/p" | while read -r full; do
		rest=${full#"$3"}
		inner=$below/${rest%%::*}
		if [ "$namesakes" -gt 0 ]; then
			[ "$3$rest" = "$full" ] || continue
			[ "$rest" = "$2" ] || [ "$inner.rs" = "$1" ] || { [ ! -e "$inner.rs" ] && [ ! -e "$inner/mod.rs" ]; } || continue
		fi
		echo "$full"
	done
}

# run FILE NAME MODULE FEATURES OPTION... runs the test of that name in that file, and no other.
run() {
	file=$1 name=$2 module=$3 features="--features=$4 $(gates "$1" "$2")"
	shift 4
	cargo test "$@" "$features" -- --list >"$lists/tests"
	if [ -z "$(defined "$file" "$name" "$module" <"$lists/tests")" ]; then
		features=--all-features # another file may hold the condition
		cargo test "$@" "$features" -- --list >"$lists/tests"
	fi
	status=
	for full in $(defined "$file" "$name" "$module" <"$lists/tests"); do
		cargo test "$@" "$features" -- --exact "$full" && status=${status:-0} || status=$?
	done
	[ -n "$status" ] || echo "error: no target of the crate has the test $name of $file, even with all features"
	return "${status:-1}"
}

# declared FILE ... is run, for a file that Cargo would not find by itself.
declared() {
	cp -p Cargo.toml "$lists/Cargo.toml"
	trap 'cp -p "$lists/Cargo.toml" Cargo.toml' EXIT
	printf '\n[[test]]\nname = "%s"\npath = "%s"\n' "$(basename "$1" .rs)" "$1" >>Cargo.toml
	run "$@"
}

"$@"
