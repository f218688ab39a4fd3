package util;

/** Stands in for TLC's class of this name, which loads Java's flight recorder in every run. */
public final class TLAFlightRecorder {
    private TLAFlightRecorder() {}

    public static void progress(boolean last, int depth, long all, long distinct, long queued, long rate, long gain) {}

    public static String message(String text) {
        return text;
    }
}
