import java.util.function.Consumer;
import tlc2.output.MP;
import tlc2.output.MPRecorder;

/** Listens to TLC's messages, in versions where the recorder is a class. */
final class Recorder {
    private Recorder() {}

    static void listen(Consumer<Object[]> listener) {
        MP.setRecorder(new MPRecorder() {
            @Override
            public void record(int code, Object... objects) {
                listener.accept(objects == null ? new Object[0] : objects);
            }
        });
    }
}
