import java.util.function.Consumer;
import tla2sany.semantic.ModuleNode;
import tlc2.output.MP;
import tlc2.output.MPRecorder;
import tlc2.tool.ITool;

/** What differs between versions of TLC, for the default TLC. */
final class Dialect {
    private Dialect() {}

    static ModuleNode rootModule(ITool tool) {
        return tool.getRootModule();
    }

    static void listen(Consumer<Object[]> listener) {
        MP.setRecorder(new MPRecorder() {
            @Override
            public void record(int code, Object... objects) {
                listener.accept(objects == null ? new Object[0] : objects);
            }
        });
    }
}
