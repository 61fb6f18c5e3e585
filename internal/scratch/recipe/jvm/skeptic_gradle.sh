# Usage: skeptic_gradle.sh download|install DEPENDENCIES
#
# Build scripts are the project's code, so they run only in install, which has no network.
# It adds the modules that they lack to wanted.txt, and exits 75 to have them downloaded.
set -u
wanted=$2/wanted.txt
mkdir -p "$2/maven"
export JAVA_TOOL_OPTIONS="-XX:TieredStopAtLevel=1 ${JAVA_TOOL_OPTIONS-}" # which starts faster

download() {
	[ -s "$wanted" ] || return 0
	# A downloaded JDK does not know the authorities that this machine trusts.
	for store in /etc/ssl/certs/java/cacerts /etc/pki/java/cacerts; do
		[ ! -r $store ] || export JAVA_TOOL_OPTIONS="-Djavax.net.ssl.trustStore=$store ${JAVA_TOOL_OPTIONS-}"
	done
	SKEPTIC_REPOSITORY= gradle -q -Pwanted="$wanted" -Prepository="$2/maven" download
}

install() {
	said=$(gradle --offline -q --continue skepticResolve 2>&1)
	status=$?
	touch "$wanted"
	new=$(printf '%s\n' "$said" | grep -E 'Could not find|could not resolve plugin artifact' |
		grep -oE '[[:alnum:]_.-]+:[[:alnum:]_.-]+:([[:alnum:]_.+-]*[[:alnum:]+]|[][(][^ ]*[])])(:[[:alnum:]_-]+)?' | sort -u | grep -vxFf "$wanted")
	if [ -z "$new" ]; then
		[ $status = 0 ] || printf 'error: %s\n%s\n' "$(printf '%s\n' "$said" | sed -n '/^\* What went wrong/{n;N;s/\n/ /;p;q;}')" "$said"
		return $status
	fi
	printf '%s\n' "$new" | tee -a "$wanted"
	return 75
}

"$1" "$@"
