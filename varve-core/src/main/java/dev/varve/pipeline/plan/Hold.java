package dev.varve.pipeline.plan;

/** Why a stored slice stays as it is, although a run would otherwise rebuild or drop it. No run could bring its rows back. */
enum Hold {
    CLOSED("closed"),
    PINNED("pinned"),
    FROZEN("frozen"),
    INPUT_DROPPED("keep has dropped what was read"),
    FILES_GONE("the files are gone"),
    DATED_BY_RUN("only the run that loaded the rows gave them their date");

    private final String words;

    Hold(String words) {
        this.words = words;
    }

    String words() {
        return words;
    }
}
