import java.lang.reflect.Method;
import java.util.Random;
import java.util.function.DoubleBinaryOperator;

/** Math's functions keep to their special cases and error bounds, and give one result however they are called. */
public class MathFunctions {
    static final double[] SPECIAL = {Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, 0.0, -0.0, 1, -1, 2, -3, 0.5,
        Double.MIN_VALUE, Double.MAX_VALUE, 1e22};

    static void check(String name, DoubleBinaryOperator function) throws Exception {
        Class<?>[] types = name.equals("pow") ? new Class<?>[] {double.class, double.class} : new Class<?>[] {double.class};
        Method reflected = Math.class.getMethod(name, types), strict = StrictMath.class.getMethod(name, types);
        Random random = new Random(1);
        int far = 0, inconsistent = 0;
        for (int i = 0; i < 3000; i++) {
            boolean isSpecial = i < SPECIAL.length * SPECIAL.length;
            double x = isSpecial ? SPECIAL[i % SPECIAL.length] : 20 * random.nextDouble();
            double y = isSpecial ? SPECIAL[i / SPECIAL.length] : 6 * random.nextDouble() - 3;
            Object[] arguments = types.length == 2 ? new Object[] {x, y} : new Object[] {x};
            double result = function.applyAsDouble(x, y), reference = (double) strict.invoke(null, arguments);
            boolean mustBeExact = !Double.isFinite(reference) || reference == 0;
            if (mustBeExact ? Double.compare(result, reference) != 0 : !(Math.abs(result - reference) <= 2 * Math.ulp(reference))) far++;
            if (!reflected.invoke(null, arguments).equals(result)) inconsistent++;
        }
        System.out.println(reflected + ": " + far + " far from StrictMath, " + inconsistent + " inconsistent");
    }

    public static void main(String[] args) throws Exception {
        check("sin", (x, y) -> Math.sin(x));
        check("cos", (x, y) -> Math.cos(x));
        check("tan", (x, y) -> Math.tan(x));
        check("exp", (x, y) -> Math.exp(x));
        check("log", (x, y) -> Math.log(x));
        check("pow", Math::pow);
        System.out.println(Math.pow(10, 15) + " " + Math.pow(-2, 63) + " " + Math.pow(3, 33) + " " + Math.exp(0) + " " + Math.log(1));
    }
}
