# The optimiser: that each pass does its work, and that random programs give java's results in every tier.
. "$ROOT/tests/cli/library.sh"

EAGER=(-Xbatch -XX:+VerifyIR -XX:Tier3InvocationThreshold=2 -XX:Tier4InvocationThreshold=200)

# Leaves the last SSA form of a method of Subject in ssa.txt. Options for aotc may follow.
optimize() {
    local method=$1
    shift
    aotc run "${EAGER[@]}" -XX:CompileOnly='Subject*' "-XX:PrintIR=Subject.$method" "$@" -jar subject.jar |
        awk '/^== / { keep = /at tier 4, /; if (keep) text = "" } keep { text = text $0 "\n" } END { printf "%s", text }' >ssa.txt
    expect_in ssa.txt RETURN
}

# The lines of ssa.txt that match, in the whole method or in its loops.
count() {
    grep -cE -- "$1" ssa.txt || true
}

count_in_loops() {
    awk -v pattern="$1" '/^  b/ { inside = /loop/ } inside && $0 ~ pattern { count++ } END { print count + 0 }' ssa.txt
}

# expect_removed PASS METHOD COUNTER PATTERN: the pass, and only it, removes all that matches.
expect_removed() {
    optimize "$2"
    (($("$3" "$4") == 0)) || fail "$1 left $4 in $2: $(cat ssa.txt)"
    optimize "$2" "-XX:DisablePasses=$1"
    (($("$3" "$4") > 0)) || fail "$2 has no $4 without $1: $(cat ssa.txt)"
}

test_each_pass_does_its_work() {
    make_jar subject.jar Subject <<'END'
public class Subject {
    record Pair(Object first, int second) {}
    int field, limit = 20;
    int[] data = new int[20];

    static int nested(int a) { return ((Pair) new Pair(new Pair(null, a), 1).first()).second(); }
    static int locked(int a) { var object = new Subject(); synchronized (object) { return object.field += a; } }
    static int carried(int a) { Pair p = new Pair(null, 0); for (int i = 0; i < a % 9; i++) p = new Pair(null, p.second() + i); return p.second(); }
    static int boxed(int a) { Integer box = a; return box + 1; }
    int stored(int a) { field = a; return a % 100 == 0 ? field : -field; }
    static int chosen(int a) { return (a & 1) == 0 ? a + 1 : 7; }
    static int whole(int[] values) { int sum = 0; for (int i = 0; i < values.length; i++) sum = sum * 3 + values[i]; return sum; }
    int part() { int sum = 0; for (int i = 1; i < limit; i++) sum = sum * 3 + data[i - 1]; return sum; }

    public static void main(String[] args) {
        var subject = new Subject();
        for (int i = 0; i < 3000; i++)
            subject.field += nested(i) + locked(i) + carried(i) + boxed(i) + subject.stored(i) + chosen(i) + whole(subject.data) + subject.part();
    }
}
END
    expect_removed escape nested count '= NEW'
    expect_removed escape carried count '= NEW'
    expect_removed escape locked count ' LOCK'
    expect_removed loads stored count LOAD_FIELD
    expect_removed select chosen count BRANCH
    expect_removed simplify,hoist whole count_in_loops GUARD
    expect_removed hoist part count_in_loops 'GUARD|LOAD_FIELD'
    expect_removed polls whole count POLL
    optimize boxed
    (($(count 'NEW|LOAD') == 0)) || fail "a box is left: $(cat ssa.txt)"
}

test_random_programs_agree_with_java() {
    "$JAVA_HOME/bin/java" -XX:TieredStopAtLevel=1 "$ROOT/tests/cli/RandomProgram.java" 1 100 | make_jar random.jar Generated
    expect_same_as_java -jar random.jar
    for options in -XX:TieredStopAtLevel=1 -XX:TieredStopAtLevel=4 -XX:+DeoptimizeALot; do
        expect_output "$(cat expected.txt)" aotc run "${EAGER[@]}" "$options" -jar random.jar
    done
}

run_tests
