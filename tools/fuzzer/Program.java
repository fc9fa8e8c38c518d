/** The text of a subclass of Harness, whose name is left as NAME, and how many generated methods it has. */
record Program(Statement text, Language language, int methods) {
  static final String NAME = "PROGRAM";

  enum Language {
    JAVA(".java"),
    ASSEMBLY(".asm");

    final String extension;

    Language(String extension) {
      this.extension = extension;
    }
  }

  /** A numeric program costs several times as much as the others, so there are fewer. */
  static Program of(long seed) {
    return switch ((int) (seed % 8)) {
      case 1 -> new NumericPrograms(seed).program();
      case 2, 4, 6 -> new TypedPrograms(seed).program();
      default -> new BytecodePrograms(seed).program();
    };
  }
}
