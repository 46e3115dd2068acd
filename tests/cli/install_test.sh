# An installation works on its own, wherever it is moved, and also when its JDK changes.
. "$ROOT/tests/cli/library.sh"

# -o all: install what has been built, and build nothing while other tests run.
project_make() {
    MAKEFLAGS='' make -s -C "$ROOT" -o all BUILD="$BUILD" "$@"
}

echo 'public class Main { public static void main(String[] arguments) { System.out.println("ran"); } }' |
    make_jar app.jar Main || exit

test_install_and_uninstall() {
    project_make install DESTDIR="$PWD/sta ge" PREFIX=/usr
    cp -a "sta ge/usr" moved
    project_make uninstall DESTDIR="$PWD/sta ge" PREFIX=/usr
    [[ -z $(find "sta ge" ! -type d) ]] || fail "left behind: $(find "sta ge" ! -type d)"

    expect_output ran moved/bin/aotc run --require-image -jar ../app.jar
    expect_in moved/share/man/man1/aotc.1 '\-\-lambda\-event'
    . moved/share/bash-completion/completions/aotc
    COMP_CWORD=1 _aotc "$AOTC" bun
    [[ ${COMPREPLY[*]} == bundle ]] || fail "completed to ${COMPREPLY[*]}"
    COMP_CWORD=2 COMP_WORDS=(aotc build --pro)
    _aotc "$AOTC" --pro
    [[ ${COMPREPLY[*]} == --profile ]] || fail "completed to ${COMPREPLY[*]}"
}

test_the_base_image_is_renewed_for_another_jdk() {
    mkdir jdk
    ln -s "$JAVA_HOME"/* jdk/
    export JAVA_HOME=$PWD/jdk XDG_CACHE_HOME=$PWD/cache
    expect_output ran aotc run --require-image -jar ../app.jar
    [[ ! -s stderr.txt ]] || fail "$(cat stderr.txt)"
    local before
    before=$(stat -c %i cache/aotc/base-*)
    expect_output ran aotc run --require-image -jar ../app.jar
    [[ $(stat -c %i cache/aotc/base-*) == "$before" ]] || fail "it was built twice"
    XDG_CACHE_HOME=/dev/null/cache expect_output ran aotc run -jar ../app.jar
}

run_tests
