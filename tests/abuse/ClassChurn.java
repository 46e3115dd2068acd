/** Usage: ClassChurn COUNT. Loads, runs and drops that many classes, some of them until they are compiled. */
public class ClassChurn {
    public static class Base { public int value() { return -1; } }

    public static void main(String[] arguments) throws Exception {
        int count = Integer.parseInt(arguments[0]);
        Footprint footprint = new Footprint();
        for (int i = 1; i <= count; i++) {
            Base instance = Subclasses.overriding(Base.class, "value", i);
            for (int call = i % 50 == 0 ? 20_000 : 1; call > 0; call--)
                if (instance.value() != i) throw new AssertionError("class " + i + " ran another's code");
            if (i % 1000 == 0) footprint.sample((double) i / count);
        }
        footprint.check();
    }
}
