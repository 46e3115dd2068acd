// test-options: -Djdk.reflect.useNativeAccessorOnly=true -ea:CoreReflection$Checked
import java.io.IOException;
import java.lang.annotation.*;
import java.lang.reflect.*;
import java.util.*;
import java.util.concurrent.Callable;

/** The natives behind Class and java.lang.reflect, with calls kept off method handles. */
public class CoreReflection {
    @Retention(RetentionPolicy.RUNTIME)
    @interface Note { String value() default "plain"; long big() default 1L << 40; }
    @Retention(RetentionPolicy.RUNTIME) @Target(ElementType.TYPE_USE)
    @interface Typed { double value(); }

    sealed interface Shape permits Dot, Line { default String kind() { return "shape"; } }
    record Dot() implements Shape {}
    record Line<T>(@Note("length") int length, List<@Typed(1.5) T> points) implements Shape {
        Line {}
        @Override public String kind() { return "line"; }
    }

    @Note
    static class Sample<T extends Number> extends @Typed(2) Object {
        public static final int CONSTANT = 1;
        @Note("field") protected transient volatile Map<String, T> table;
        private Sample(long value) { if (value < 0) throw new IllegalArgumentException("negative"); }
        public Sample() {}
        synchronized <E extends Exception> @Typed(3) T pick(@Note("first") T first, int... rest) throws E, IOException { return first; }
        static double widen(long j, float f, double d, int i) { return j + f + d + i; }
        private static char letter() { return 'x'; }
    }

    static class Checked {}

    static void show(String name, Callable<Object> action) {
        try {
            Object result = action.call();
            System.out.println(name + ": " + (result instanceof Object[] array ? Arrays.deepToString(array) : result));
        } catch (Throwable thrown) {
            System.out.println(name + ": " + thrown + (thrown instanceof InvocationTargetException ? " " + thrown.getCause() : ""));
        }
    }

    static Object sorted(Object[] items) {
        return Arrays.stream(items).map(item -> item instanceof Executable e ? e.toGenericString() : item.toString()).sorted().toList();
    }

    public static void main(String[] arguments) throws Exception {
        class Local {}
        for (Class<?> type : List.of(Sample.class, Local.class, new Object() {}.getClass(), Shape.class, Line.class, int.class, void.class, Dot[][].class))
            show(type.getName(), () -> Arrays.asList(type.getSimpleName(), type.getSuperclass(), Arrays.toString(type.getInterfaces()),
                    type.getDeclaringClass(), type.getEnclosingMethod(), type.getNestHost(), type.isRecord(), type.accessFlags(),
                    Arrays.toString(type.getPermittedSubclasses()), type.getDeclaredFields().length,
                    Object.class.isAssignableFrom(type), type.isInstance(new Dot[0][])));
        for (String name : List.of("java.util.Map$Entry", "[[I", "[Ljava.lang.String;", "java/lang/String", "Ljava.lang.String;", "[V", "[Lno.Such;", "int", ""))
            show("forName " + name, () -> Class.forName(name));
        show("members", () -> sorted(CoreReflection.class.getDeclaredClasses()));
        show("nest", () -> sorted(Dot.class.getNestMembers()));
        show("fields", () -> sorted(Sample.class.getDeclaredFields()) + " " + sorted(Sample.class.getFields()));
        show("methods", () -> sorted(Sample.class.getDeclaredMethods()));
        show("constructors", () -> sorted(Sample.class.getDeclaredConstructors()) + " " + sorted(Sample.class.getConstructors()));
        show("assertions", () -> Checked.class.desiredAssertionStatus() + " " + Sample.class.desiredAssertionStatus());

        Method pick = Sample.class.getDeclaredMethod("pick", Number.class, int[].class);
        Field table = Sample.class.getDeclaredField("table");
        show("annotations", () -> List.of(Sample.class.getAnnotation(Note.class).big(), table.getAnnotation(Note.class).value(),
                ((Note) pick.getParameterAnnotations()[0][0]).value(), table.getGenericType(), pick.getAnnotatedReturnType(),
                Sample.class.getAnnotatedSuperclass()));
        for (RecordComponent component : Line.class.getRecordComponents())
            show("component", () -> List.of(component, component.getAccessor(), component.getAnnotatedType(), component.getAnnotations().length));
        show("parameters", () -> Line.class.getDeclaredConstructors()[0].getParameters());

        Method widen = Sample.class.getDeclaredMethod("widen", long.class, float.class, double.class, int.class);
        Method kind = Shape.class.getMethod("kind");
        Constructor<?> constructor = Sample.class.getDeclaredConstructor(long.class);
        show("widening", () -> widen.invoke(null, (byte) -1, 2L, 0.5f, 'a'));
        show("narrowing", () -> widen.invoke(null, 1.0, 2, 3, 4));
        show("null for a primitive", () -> widen.invoke(null, null, 2, 3, 4));
        show("too few", () -> widen.invoke(null, 1));
        show("wrong class", () -> pick.invoke(new Sample<>(), "text", null));
        show("wrong receiver", () -> pick.invoke("text", 1, null));
        show("result", () -> Sample.class.getDeclaredMethod("letter").invoke(null));
        show("interface", () -> kind.invoke(new Dot()) + " " + kind.invoke(new Line<>(1, null)));
        show("constructor", () -> constructor.newInstance(1).getClass());
        show("constructor throws", () -> constructor.newInstance(-1));
        show("polymorphic", () -> java.lang.invoke.MethodHandle.class.getMethod("invoke", Object[].class)
                .invoke(java.lang.invoke.MethodHandles.zero(int.class), (Object) null));

        show("new array", () -> Array.newInstance(long.class, 2, 1));
        show("new void array", () -> Array.newInstance(void.class, 1));
        show("negative array", () -> Array.newInstance(String.class, 1, -2));
        show("deep array", () -> Array.newInstance(int[].class, new int[255]));
        show("get", () -> List.of(Array.get(new byte[] {-1}, 0), Array.getDouble(new char[] {'a'}, 0), Array.getLong(new int[] {-2}, 0)));
        show("get narrowed", () -> Array.getShort(new char[1], 0));
        show("get outside", () -> Array.get(new int[1], -1));
        show("get primitive", () -> Array.getInt(new Integer[1], 0));
        show("length", () -> Array.getLength("text"));
        show("set", () -> { float[] array = new float[2]; Array.set(array, 0, 3L); Array.setByte(array, 1, (byte) -4); return Arrays.toString(array); });
        show("set null", () -> { Array.set(new int[1], 0, null); return null; });
        show("set other class", () -> { Array.set(new String[1], 0, 1); return null; });
    }
}
