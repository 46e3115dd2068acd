/** As little as a program can do, so its time is the VM's own. */
public class Hello {
    public static void main(String[] arguments) {
        System.out.println("Hello, world!");
    }
}
