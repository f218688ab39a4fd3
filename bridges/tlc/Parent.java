import java.io.IOException;

/** Ties a long run to the process that started it, however that one ends. */
final class Parent {
    private Parent() {}

    /** The parent holds our standard input open for as long as it lives. */
    static void exitWhenGone() {
        Thread watcher = new Thread(() -> {
            try {
                System.in.readAllBytes();
            } catch (IOException closed) {
                // The same as its end.
            }
            Runtime.getRuntime().halt(3);
        });
        watcher.setDaemon(true);
        watcher.start();
    }
}
