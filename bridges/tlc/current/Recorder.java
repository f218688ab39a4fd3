import java.util.function.Consumer;
import tlc2.output.MP;

/** Listens to TLC's messages, in versions where the recorder is an interface. */
final class Recorder {
    private Recorder() {}

    static void listen(Consumer<Object[]> listener) {
        MP.setRecorder((code, objects) -> listener.accept(objects == null ? new Object[0] : objects));
    }
}
