export const OLDEST_JAVA = 17;
export const OLDEST_POSTGRES = 14;

/** Lists everything, so that a user who lacks several programs does not learn of them one start at a time. */
export const REQUIREMENTS_ADVICE =
  `The local stack needs Java ${OLDEST_JAVA} or later, Maven, and the PostgreSQL server, ${OLDEST_POSTGRES} or later ` +
  '(Debian: apt install default-jre-headless maven postgresql; macOS: brew install maven postgresql@17). ' +
  'Install those, or micromamba to have them installed for you, or use `docker compose up` instead.';
