/** The baseline for `bench`: TLC's own main, with no overrides. It only keeps TLC off the network, and ends with its parent. */
public final class Bare {
    private Bare() {}

    public static void main(String[] arguments) throws Exception {
        Parent.exitWhenGone();
        NoListener.install();
        tlc2.TLC.main(arguments);
    }
}
