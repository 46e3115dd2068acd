# Helpers for the tests of the command line. A test file sources this, defines functions whose names start with
# test_, and ends by calling run_tests. Each function runs in an empty folder, and ends at its first failure.
# The runner sets AOTC, JAVA_HOME and ROOT.

aotc() {
    "$AOTC" "$@"
}

fail() {
    echo "$*" >&2
    exit 1
}

# compile FOLDER [JAVAC_OPTION | SOURCE]...
compile() {
    "$JAVA_HOME/bin/javac" -J-XX:TieredStopAtLevel=1 -J-XX:+UseSerialGC -d "$@"
}

# make_jar JAR MAIN_CLASS: compiles the source on the standard input into a JAR.
make_jar() {
    local work
    work=$(mktemp -d jar.XXXXXX)
    cat >"$work/$2.java"
    compile "$work/classes" "$work/$2.java"
    "$JAVA_HOME/bin/jar" -J-XX:TieredStopAtLevel=1 cfe "$1" "$2" -C "$work/classes" .
    rm -r "$work"
}

# Runs a command, and leaves its results in stdout.txt, stderr.txt and $status.
capture() {
    status=0
    "$@" >stdout.txt 2>stderr.txt || status=$?
}

# expect_output TEXT COMMAND...: the command succeeds and prints exactly TEXT.
expect_output() {
    local expected=$1
    shift
    capture "$@"
    ((status == 0)) || fail "$*: exit status $status: $(cat stderr.txt)"
    [[ $(cat stdout.txt) == "$expected" ]] || fail "$*: printed '$(cat stdout.txt)', not '$expected'"
}

# expect_error TEXT COMMAND...: the command fails, without a crash, and TEXT is in its message.
expect_error() {
    local expected=$1
    shift
    capture "$@"
    ((status > 0 && status < 124)) || fail "$*: exit status $status: $(cat stderr.txt)"
    expect_in stderr.txt "$expected"
}

# expect_in FILE TEXT
expect_in() {
    grep -qF -- "$2" "$1" || fail "'$2' is not in $1: $(cat "$1")"
}

# expect_same_as_java ARGUMENT...: `aotc run` gives the output and the exit status that the JDK's java does.
expect_same_as_java() {
    capture "$JAVA_HOME/bin/java" "$@"
    local expected_status=$status
    mv stdout.txt expected.txt
    capture aotc run "$@"
    ((status == expected_status)) || fail "$*: exit status $status, not $expected_status: $(cat stderr.txt)"
    diff -u expected.txt stdout.txt || fail "$*: the output is not java's"
}

run_tests() {
    local name failures=0
    for name in $(compgen -A function test_); do
        mkdir "$name"
        (
            set -e
            cd "$name"
            "$name"
        )
        # Not `||`, which would switch off `set -e` inside the test.
        if (($? != 0)); then
            echo "FAILED $name"
            failures=$((failures + 1))
        fi
    done
    ((failures == 0))
}
