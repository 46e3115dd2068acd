/** The same work in each round, to compare the interpreter, quick code and optimised code. */
public class Tiers {
    record Point(double x, double y) {
        Point squaredPlus(Point other) {
            return new Point(x * x - y * y + other.x, 2 * x * y + other.y);
        }

        boolean isNear() {
            return x * x + y * y <= 4;
        }
    }

    static int stepsToEscape(Point start) {
        int steps = 0;
        for (Point point = start; steps < 100 && point.isNear(); point = point.squaredPlus(start))
            steps++;
        return steps;
    }

    public static void main(String[] arguments) {
        long checksum = 0;
        for (int round = 1; round <= 5; round++) {
            long start = System.nanoTime();
            for (int row = 0; row < 200; row++)
                for (int column = 0; column < 300; column++)
                    checksum += stepsToEscape(new Point(column / 100.0 - 2, row / 100.0 - 1));
            System.out.printf("round %d %7.1f ms%n", round, (System.nanoTime() - start) / 1e6);
        }
        System.out.println("checksum " + checksum);
    }
}
