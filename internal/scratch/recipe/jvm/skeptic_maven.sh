# Usage: skeptic_maven.sh REPOSITORY SUREFIRE
#
# Fills a local repository with what the poms in this folder need to build and test
# offline. It runs no goal of the project's own plugins.
set -u
repository=$1 surefire=$2
dependency=org.apache.maven.plugins:maven-dependency-plugin:3.8.1
work=$(mktemp -d)
mkdir -p "$repository"
export MAVEN_ARGS= MAVEN_OPTS=-XX:TieredStopAtLevel=1 # which starts faster

# A downloaded JDK does not know the authorities that this machine trusts.
for store in /etc/ssl/certs/java/cacerts /etc/pki/java/cacerts; do
	[ ! -r $store ] || export JAVA_TOOL_OPTIONS="-Djavax.net.ssl.trustStore=$store ${JAVA_TOOL_OPTIONS-}"
done

maven() { mvn -B -ntp -q -Dmaven.repo.local="$repository" "$@"; }

# get downloads each GROUP:ARTIFACT:VERSION:TYPE of its input, with what it depends on. Each
# gets a module outside the project, so that no BOM and no other changes its versions.
get() (
	cd "$(mktemp -d "$work/get.XXXXXX")" || exit
	start='<project><modelVersion>4.0.0</modelVersion><groupId>skeptic</groupId><version>1</version><packaging>pom</packaging>'
	n=0 modules=
	for wanted in $(grep -E '^[[:alnum:]_.-]+(:[[:alnum:]_.+-]+){3}$' | sort -u); do
		n=$((n + 1)) modules="$modules<module>m$n</module>"
		mkdir m$n
		printf '%s<artifactId>m%s</artifactId><dependencies><dependency>
			<groupId>%s</groupId><artifactId>%s</artifactId><version>%s</version><type>%s</type>
			</dependency></dependencies></project>' "$start" $n $(echo "$wanted" | tr : ' ') >m$n/pom.xml
	done
	[ $n -gt 0 ] || exit 0
	echo "$start<artifactId>all</artifactId><modules>$modules</modules></project>" >pom.xml
	maven -fae $dependency:resolve
)

# own lists the tree's artifacts. No release may stand in for the code under test.
own=$(find . -name '*pom*.xml' | while read -r pom; do
	tr -d '[:space:]' <"$pom" | sed 's|<parent>.*</parent>||' | grep -o '<artifactId>[^<]*' | sed -n '1s/.*>//p'
done)

# replace_snapshots copies the release of the same number to each snapshot that the log
# complains of, since repositories drop old ones. It fails if it replaced none.
replace_snapshots() {
	grep -E '\[(ERROR|FATAL)\]' "$work/log" | grep -oE '[[:alnum:]_.-]+:[[:alnum:]_.-]+:(pom|jar):[[:alnum:]_.-]+-SNAPSHOT' | sort -u |
		while IFS=: read -r group artifact type version; do
			echo "$own" | grep -qxF "$artifact" || echo "$group:$artifact:${version%-SNAPSHOT}:$type"
		done >"$work/releases"
	get <"$work/releases" >/dev/null 2>&1
	replaced=false
	while IFS=: read -r group artifact version type; do
		folder=$repository/$(echo "$group" | tr . /)/$artifact/$version
		snapshot=$folder-SNAPSHOT/$artifact-$version-SNAPSHOT
		if [ ! -e "$snapshot.$type" ] && [ -e "$folder/$artifact-$version.$type" ]; then
			mkdir -p "$folder-SNAPSHOT"
			cp "$folder/$artifact-$version.pom" "$snapshot.pom" && cp "$folder/$artifact-$version.$type" "$snapshot.$type" || exit
			echo "$group:$artifact:$version stands in for its snapshot, which could not be had" >>"$repository/replaced.txt"
			replaced=true
		fi
	done <"$work/releases"
	$replaced
}

# versions lists those of an artifact whose jar was downloaded.
versions() {
	for jar in "$repository/$1"/*/*.jar; do
		[ ! -e "$jar" ] || basename "${jar%/*}"
	done
}

# Surefire resolves its provider, and what JUnit needs beside the API, only when tests run.
test_providers() {
	echo "$surefire:jar"
	echo org.codehaus.plexus:plexus-utils:1.1:jar # Maven before 3.9 adds it to each plugin that has none
	platforms=$(versions org/junit/platform/junit-platform-commons)
	for version in $(versions org/apache/maven/plugins/maven-surefire-plugin) "${surefire##*:}"; do
		provider="org.apache.maven.surefire:surefire"
		echo "$provider-junit3:$version:jar"
		[ -z "$(versions junit/junit)" ] || printf '%s\n' "$provider-junit4:$version:jar" "$provider-junit47:$version:jar"
		[ -z "$(versions org/testng/testng)" ] || echo "$provider-testng:$version:jar"
		case $version in
		2.22.* | [3-9].*) [ -z "$platforms" ] || echo "$provider-junit-platform:$version:jar" ;;
		esac
	done
	for version in $platforms; do
		echo "org.junit.platform:junit-platform-launcher:$version:jar"
	done
	for version in $(versions org/junit/jupiter/junit-jupiter-api); do
		echo "org.junit.jupiter:junit-jupiter-engine:$version:jar"
		[ -z "$(versions junit/junit)" ] || echo "org.junit.vintage:junit-vintage-engine:$version:jar"
	done
}

# go-offline leaves out annotation processors, and what a pom adds to a plugin's dependencies.
plugin_additions() {
	maven org.apache.maven.plugins:maven-help-plugin:3.5.1:effective-pom -Doutput="$work/effective.xml" >&2
	awk -F '[<>]' '{ sub(/ .*/, "", $2) }
		$2 ~ /^(pluginManagement|profiles|reporting|exclusions)$/ { ignored++ }
		$2 ~ /^\/(pluginManagement|profiles|reporting|exclusions)$/ { ignored-- }
		$2 == "plugins" { plugins++ }
		$2 == "/plugins" { plugins-- }
		$2 ~ /^(dependencies|annotationProcessorPaths)$/ && !/\/>/ { listed = 1 }
		$2 ~ /^\/(dependencies|annotationProcessorPaths)$/ { listed = 0 }
		ignored || !plugins || !listed { next }
		$2 ~ /^(path|annotationProcessorPath|dependency)$/ { split("", value) }
		$2 ~ /^(groupId|artifactId|version)$/ { value[$2] = $3 }
		$2 ~ /^\/(path|annotationProcessorPath|dependency)$/ { print value["groupId"] ":" value["artifactId"] ":" value["version"] ":jar" }
	' "$work/effective.xml"
}

until maven -fae $dependency:go-offline >"$work/log" 2>&1; status=$?; ! replace_snapshots; do :; done
cat "$work/log"
{ test_providers; plugin_additions; } >"$work/late"
get <"$work/late" || status=1
find "$repository" \( -name '*.lastUpdated' -o -name resolver-status.properties -o -name '*.sha1' \) -exec rm {} +
exit $status
