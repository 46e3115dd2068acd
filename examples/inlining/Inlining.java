/** A hot method with two small callees, which are inlined, and a huge one, which is not. */
public class Inlining {
    static int square(int value) {
        return value * value;
    }

    static int sumOfSquares(int first, int second) {
        return square(first) + square(second);
    }

    /** More bytecode than -XX:FreqInlineSize allows. */
    static int huge(int value) {
        value = (value ^ value >>> 11) * 1009 + (value << 3 ^ value >>> 17) + 0x1234;
        value = (value ^ value >>> 12) * 1103 + (value << 4 ^ value >>> 18) + 0x168B;
        value = (value ^ value >>> 13) * 1197 + (value << 5 ^ value >>> 19) + 0x1AE2;
        value = (value ^ value >>> 14) * 1291 + (value << 6 ^ value >>> 20) + 0x1F39;
        value = (value ^ value >>> 15) * 1385 + (value << 7 ^ value >>> 21) + 0x2390;
        value = (value ^ value >>> 16) * 1479 + (value << 3 ^ value >>> 22) + 0x27E7;
        value = (value ^ value >>> 17) * 1573 + (value << 4 ^ value >>> 23) + 0x2C3E;
        value = (value ^ value >>> 11) * 1667 + (value << 5 ^ value >>> 24) + 0x3095;
        value = (value ^ value >>> 12) * 1761 + (value << 6 ^ value >>> 25) + 0x34EC;
        value = (value ^ value >>> 13) * 1855 + (value << 7 ^ value >>> 17) + 0x3943;
        value = (value ^ value >>> 14) * 1949 + (value << 3 ^ value >>> 18) + 0x3D9A;
        value = (value ^ value >>> 15) * 2043 + (value << 4 ^ value >>> 19) + 0x41F1;
        value = (value ^ value >>> 16) * 2137 + (value << 5 ^ value >>> 20) + 0x4648;
        value = (value ^ value >>> 17) * 2231 + (value << 6 ^ value >>> 21) + 0x4A9F;
        value = (value ^ value >>> 11) * 2325 + (value << 7 ^ value >>> 22) + 0x4EF6;
        value = (value ^ value >>> 12) * 2419 + (value << 3 ^ value >>> 23) + 0x534D;
        value = (value ^ value >>> 13) * 2513 + (value << 4 ^ value >>> 24) + 0x57A4;
        value = (value ^ value >>> 14) * 2607 + (value << 5 ^ value >>> 25) + 0x5BFB;
        value = (value ^ value >>> 15) * 2701 + (value << 6 ^ value >>> 17) + 0x6052;
        value = (value ^ value >>> 16) * 2795 + (value << 7 ^ value >>> 18) + 0x64A9;
        return value;
    }

    static int work(int value) {
        return huge(sumOfSquares(value, value + 1));
    }

    public static void main(String[] arguments) {
        int checksum = 0;
        for (int i = 0; i < 1_000_000; i++)
            checksum += work(i);
        System.out.println("checksum " + checksum);
    }
}
