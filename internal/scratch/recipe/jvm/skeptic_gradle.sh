# Usage: skeptic_gradle.sh download|install DEPENDENCIES
#        skeptic_gradle.sh tag VERSION
#
# Build scripts are the project's code, so they run only in install, which has no network.
# It lists the modules that they lack in wanted.txt, and exits 75 to have them downloaded.
set -u
wanted=$2/wanted.txt asked=$2/asked.txt
export JAVA_TOOL_OPTIONS="-XX:TieredStopAtLevel=1 ${JAVA_TOOL_OPTIONS-}" # which starts faster

download() {
	mkdir -p "$1/maven"
	[ -s "$wanted" ] || return 0
	# A downloaded JDK does not know the authorities that this machine trusts.
	for store in /etc/ssl/certs/java/cacerts /etc/pki/java/cacerts; do
		[ ! -r $store ] || export JAVA_TOOL_OPTIONS="-Djavax.net.ssl.trustStore=$store ${JAVA_TOOL_OPTIONS-}"
	done
	SKEPTIC_REPOSITORY= gradle -q -Pwanted="$wanted" -Prepository="$1/maven" download
}

# tag gives scripts that ask git for the version a repository with one empty commit.
tag() {
	[ ! -e .git ] && grep -rqwE 'git|grgit|Grgit' --include='*.gradle' --include='*.gradle.kts' . || return 0
	author='-c user.name=skeptic -c user.email=skeptic@localhost'
	git init -q && git $author commit -q --allow-empty -m "$1" && git $author tag -a -m "$1" "$1"
}

install() {
	tag v999.0.0
	said=$(gradle --offline -q --continue skepticResolve 2>&1)
	status=$?
	touch "$asked"
	new=$(printf '%s\n' "$said" | grep -E 'Could not find|could not resolve plugin artifact' |
		grep -oE '[[:alnum:]_.-]+:[[:alnum:]_.-]+:([[:alnum:]_.+-]*[[:alnum:]+]|[][(][^ ]*[])])(:[[:alnum:]_-]+)?' | sort -u | grep -vxFf "$asked")
	if [ -z "$new" ]; then
		[ $status = 0 ] || printf 'error: %s\n%s\n' "$(printf '%s\n' "$said" | sed -n '/^\* What went wrong/{n;N;s/\n/ /;p;q;}')" "$said"
		return $status
	fi
	printf '%s\n' "$new" | tee "$wanted" | tee -a "$asked"
	return 75
}

"$1" "$2"
