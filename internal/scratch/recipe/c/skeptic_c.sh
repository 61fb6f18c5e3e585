# Usage: skeptic_c.sh cmake|automake|make|reproduction FILE NAME
#
# Builds as much of the project in this folder as it can, since the test may not need the
# part that fails. Then it runs the test NAME, which FILE defines.
set -u
file=$2 name=$3
jobs=$(getconf _NPROCESSORS_ONLN)

# build runs a command, and shows its output only if it fails.
build() { said=$("$@" 2>&1) || { printf '%s\n' "$said" | tail -n 200; false; }; }

# report runs a test that only has an exit code, and prints its result as Automake would.
report() {
	"$@"
	status=$?
	case $status in
	0) printf '\nPASS: %s\n' "$name" ;;
	77) printf '\nSKIP: %s\n' "$name" ;;
	*) printf '\nFAIL: %s\n' "$name" ;;
	esac
	return $status
}

# enter goes to the nearest folder above the file that has one of the given files, and sets
# program to the file's path from there, without its extension.
enter() {
	dir=$(dirname "$file")
	until [ "$dir" = . ] || (for marker; do [ -f "$dir/$marker" ] && exit; done); do dir=$(dirname "$dir"); done
	program=${file#"$dir"/}
	program=${program%.*}
	cd "$dir" || exit
}

run_cmake() {
	build cmake --build "$BUILD" -j "$jobs" -- -k
	cd "$BUILD" || exit
	exact="^$(printf %s "$name" | sed 's/\./\\./g')\$"
	if ctest -N -R "$exact" | grep -q '^Total Tests: [1-9]'; then
		cmake --build . --target "$name" >/dev/null 2>&1 # in case it is one that is left out of all
		said=$(ctest -V -R "$exact" 2>&1)
		status=$?
		case $said in *"Running 0 tests from"*) echo "error: $name is not compiled into its program, so no test ran" && exit 1 ;; esac
		printf '%s\n' "$said"
		exit $status
	fi
	# A program holds the name of the class that GoogleTest makes for each case.
	number=$(ctest -N -V | sed -n 's/^\([0-9]*\): Test command: \([^ ]*\).*/\1 \2/p' | while read -r number program; do
		grep -qsE "[0-9]$(printf %s "$name" | tr . _)_Test" "$program" && echo "$number" && break
	done)
	[ -n "$number" ] || { echo "error: CTest has no test named $name; give a name that ctest -N lists"; exit 1; }
	GTEST_FILTER=$name exec ctest -V -I "$number,$number"
}

run_automake() {
	build make -k -j "$jobs"
	enter Makefile.am
	case $file in *Makefile.am) program=$name ;; esac
	# check-am leaves out the folders below, which have no such test.
	exec make -s -j "$jobs" check-am TESTS="$program" VERBOSE=1
}

run_make() {
	build make -k
	enter GNUmakefile makefile Makefile
	case $file in
	*[Mm]akefile)
		if make -q "$name" >/dev/null 2>&1; then
			echo "error: make has nothing to do for $name, so no test ran"
			exit 1
		fi
		report make "$name"
		;;
	*)
		# A Makefile puts a program beside its source, or in its own folder.
		make -n "$name" >/dev/null 2>&1 && [ ! -d "$name" ] && program=$name
		build make "$program" && [ -x "$program" ] && report "./$program"
		;;
	esac
}

run_reproduction() {
	build make -k
	# The project's own programs each have a main, which the reproduction's must not meet.
	parts=$(find . -name '*.a' -o -name '*.so' | sort)
	[ -n "$parts" ] || parts=$(find . -name '*.o' | sort | while read -r object; do nm "$object" | grep -q ' T _\{0,1\}main$' || echo "$object"; done)
	case $file in *.c) compiler=cc ;; *) compiler=c++ ;; esac
	libraries=$(sed -n 's/^LIBS *= *\([^$]*\)$/\1/p' Makefile 2>/dev/null)
	LD_LIBRARY_PATH=$(find "$PWD" -name '*.so' -exec dirname {} \; | tr '\n' :)
	export LD_LIBRARY_PATH
	# Archives are named twice, since they may need each other.
	$compiler -w -I. -Iinclude -Isrc -Ilib -o skeptic_reproduction "$file" $parts $(printf '%s\n' "$parts" | grep '\.a$') $libraries -lm -pthread &&
		report ./skeptic_reproduction
}

"run_$1"
