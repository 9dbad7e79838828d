// Admission reads this at every start, so it imports nothing. A test holds it to the tables themselves.

const words = (text: string): string[] => text.match(/\w+/g) ?? [];
const names = (own: string, sprig = ""): string[] => [...words(own), ...words(sprig).map((name) => `sprig_${name}`)];

/** The functions that need no outside data, by the file that has them. */
export const TABLES = {
  catalogue: names("byKey byMeta byPort byTag explode explodeMap"),
  dates: names("timestamp", `ago duration durationRound mustDateModify mustToDate must_date_modify toDate unixEpoch`),
  encodings: names(
    `base64Decode base64Encode base64URLDecode base64URLEncode hmacSHA256Hex md5sum sha256Hex`,
    "adler32sum b32dec b32enc b64dec b64enc sha1sum sha256sum sha512sum",
  ),
  json: names(
    "parseJSON toJSON toJSONPretty toUnescapedJSON toUnescapedJSONPretty",
    `fromJson mustFromJson mustToJson mustToPrettyJson mustToRawJson toJson toPrettyJson toRawJson`,
  ),
  lists: names(
    "contains containsAll containsAny containsNone containsNotAll in",
    `append chunk compact concat first has initial last list mustAppend mustChunk mustCompact mustFirst
      mustHas mustInitial mustLast mustPrepend mustPush mustRest mustReverse mustSlice mustUniq
      mustWithout prepend push rest reverse slice sortAlpha tuple uniq without`,
  ),
  logic: names(
    "executeTemplate",
    `all any coalesce deepEqual default empty fail kindIs kindOf ternary typeIs typeIsLike typeOf`,
  ),
  maps: names(
    "mergeMap mergeMapWithOverride",
    `deepCopy dict dig get hasKey keys merge mergeOverwrite mustDeepCopy mustMerge mustMergeOverwrite
      omit pick pluck set unset values`,
  ),
  numbers: names(
    `add divide loop maximum minimum modulo multiply parseBool parseFloat parseInt parseUint subtract`,
    `add add1 add1f addf atoi biggest ceil div divf float64 floor int int64 max maxf min minf mod mul
      mulf randInt round seq sub subf toDecimal until untilStep`,
  ),
  paths: names("", `base clean dir ext isAbs osBase osClean osDir osExt osIsAbs urlJoin urlParse`),
  regex: names(
    "regexMatch regexReplaceAll",
    `mustRegexFind mustRegexFindAll mustRegexMatch mustRegexReplaceAll mustRegexReplaceAllLiteral
      mustRegexSplit regexFind regexFindAll regexMatch regexQuoteMeta regexReplaceAll
      regexReplaceAllLiteral regexSplit`,
  ),
  scratch: names("scratch"),
  semver: names("", "semver semverCompare"),
  strings: names(
    `indent join replaceAll split splitToMap trim trimPrefix trimSpace trimSuffix`,
    `cat contains hasPrefix hasSuffix hello indent join nindent plural quote repeat replace split
      splitList splitn squote substr toString toStrings trim trimAll trimPrefix trimSuffix trimall trunc`,
  ),
  toml: names("toTOML"),
  words: names(
    "toLower toTitle toUpper",
    `abbrev abbrevboth camelcase initials kebabcase lower nospace shuffle snakecase swapcase title
      untitle upper wrap wrapWith`,
  ),
  yaml: names("parseYAML toYAML"),
};

export const PURE_FUNCTIONS: ReadonlySet<string> = new Set(Object.values(TABLES).flat());

/** Those that Nomad has and we refuse. */
export const LACKING_FUNCTIONS: ReadonlySet<string> = new Set(
  names(
    "sockaddr spew_dump spew_printf spew_sdump spew_sprintf",
    `bcrypt buildCustomCert decryptAES derivePassword encryptAES genCA genCAWithKey genPrivateKey genSelfSignedCert
    genSelfSignedCertWithKey genSignedCert genSignedCertWithKey htpasswd`,
  ),
);
