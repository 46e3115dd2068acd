# The examples compute what they do on java, and show what examples/README.md says that they show.
. "$ROOT/tests/cli/library.sh"

compile classes "$ROOT"/examples/*/*.java && "$JAVA_HOME/bin/jar" cf examples.jar -C classes . || exit
export CLASSPATH=$PWD/examples.jar

# expect_checksum CLASS COMMAND...: leaves the command's output in stdout.txt.
expect_checksum() {
    local class=$1
    shift
    "$@" >stdout.txt
    expect_in stdout.txt "$("$JAVA_HOME/bin/java" "$class" | grep '^checksum')"
}

expect_line() {
    grep -qE -- "$1" stdout.txt || fail "no line matches '$1': $(tail -n 20 stdout.txt)"
}

test_word_count() {
    aotc build -o app.aot WordCount "$ROOT/LICENSE" >/dev/null
    expect_output "$("$JAVA_HOME/bin/java" WordCount "$ROOT/README.md")" \
        aotc run --require-image --image app.aot "$ROOT/README.md"
}

test_warm_up() {
    aotc build -o app.aot WarmUp >/dev/null
    expect_checksum WarmUp aotc run --require-image --image app.aot
}

test_tiers() {
    expect_checksum Tiers aotc run -XX:TieredStopAtLevel=1 Tiers
    expect_checksum Tiers aotc run Tiers
}

test_long_loop() {
    expect_checksum LongLoop aotc run -Xbatch -XX:+PrintCompilation LongLoop
    expect_line '% .*LongLoop::main @ [0-9]+'
}

test_inlining() {
    expect_checksum Inlining aotc run -Xbatch -XX:+PrintCompilation -XX:+PrintInlining Inlining
    expect_line '@ [0-9]+ +Inlining::square .* inline'
    expect_line '@ [0-9]+ +Inlining::huge .* too (big|large)'
}

test_call_sites() {
    expect_checksum CallSites aotc run -Xbatch -XX:+PrintCompilation CallSites
    expect_line ' 4 +CallSites::(apply|phase) .*made not entrant'
}

run_tests
