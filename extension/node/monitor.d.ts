export type Severity = "low" | "medium" | "high" | "critical";
/** The part of the app that a sender is paused from. */
export type Scope = "all" | "auth" | "llm";
export type Stack =
  | "nextjs" | "express" | "nestjs" | "vite" | "node" | "django" | "flask" | "fastapi" | "rails" | "laravel" | "php" | "wordpress"
  | "spring" | "java" | "go" | "dotnet" | "static";

export interface Options {
  /** The app's token. Default: BEAM_APP_TOKEN. With none, findings go to onFinding or the console, and nobody is paused. */
  token?: string;
  /** The workspace's address. Default: BEAM_DASHBOARD_URL. */
  dashboardUrl?: string;
  /** The app's framework. Attacks on others are rolled up. Default: "node". */
  stack?: Stack;
  /** Set it if the app passes requests on to servers of other kinds, so that attacks on those are raised too. */
  proxiesOtherStacks?: boolean;
  /** Random texts of 8 or more characters that are in the system prompt. One in an output is critical. */
  canaries?: readonly (string | undefined)[];
  /** An output that repeats much of it is flagged. It is never sent. */
  systemPrompt?: string;
  /** false sends no text of a prompt, an output, a log line or a query. */
  excerpts?: boolean;
  /** Addresses and ranges of proxies, which are believed about whom they forward for. It also says that the app is reached only through one. */
  trustedProxies?: readonly string[];
  /** true takes the ip that the app gives as certain. false never asks for an address to be paused. */
  trustIp?: boolean;
  /** Replaces the level's budget for usage(). */
  tokensPerUserHour?: number;
  /** Notes the host of each fetch(), and never its path or body. */
  watchOutbound?: boolean;
  /** Has the app's own model review findings before they are sent. Default: BEAM_LLM_PROVIDER. */
  llm?: string | LLMOptions | false;
  /** The share of one core for requests and log lines, and as much again for prompts and outputs: 0.1 to 50. Default: 2. */
  maxCpuPercent?: number;
  /** How long a finding's growing count may wait to be sent. Default: 5000. */
  flushIntervalMs?: number;
  /** Called for a new finding, and again with the same id as its count grows. alert is true only the first time, if the level says so. */
  onFinding?: (finding: Finding, alert: boolean) => void;
  /** Told of a bad option, an outage and work that was skipped. Default: console.warn. */
  onError?: (error: Error) => void;
}

export interface LLMOptions {
  /** openai, anthropic, gemini, groq, openrouter, mistral, deepseek, xai, ollama or custom */
  provider: string;
  /** Default: BEAM_LLM_MODEL, or the provider's small model. */
  model?: string;
  /** Default: BEAM_LLM_BASE_URL, or the provider's own. */
  baseUrl?: string;
  /** Default: BEAM_LLM_API_KEY, or the provider's usual variable. */
  apiKey?: string;
}

/** Who something came from. Give whatever is known. */
export interface Origin {
  ip?: string | null;
  /** An opaque id. An email address is reported only as its hash. */
  user?: string | number | null;
  /** The request's headers, by their lower-case names. They tell the client's address, and whether it could be forged. */
  headers?: { get(name: string): string | null | undefined } | Record<string, string | string[] | undefined>;
  /** request.cf, on Cloudflare Workers. */
  cf?: unknown;
}

export interface RequestInfo extends Origin {
  method?: string;
  /** The path and query, or the whole URL. */
  url?: string | URL;
  /** Default: the header. */
  userAgent?: string | null;
  /** The response's status and size, if it has been sent. An attack that was refused is then only rolled up. */
  status?: number;
  bytes?: number;
  /** The part of the app that this is, for a route whose name does not say. */
  scope?: Scope;
  /** Two capital letters. Default: what Cloudflare, Vercel or CloudFront says. */
  country?: string | null;
  /** These are accepted, and not used. */
  durationMs?: number;
  asn?: number | string | null;
}

export interface Verdict {
  /** The app should answer with pausedResponse(). */
  paused: boolean;
  /** Set in place of paused by a dry run. */
  wouldPause?: boolean;
  scope?: Scope;
  reason?: string;
  /** The address, range or "user:" and id that is paused. */
  target?: string;
  /** In RFC 3339. */
  until?: string;
  /** In seconds. */
  retryAfter?: number;
}

export interface TextInfo extends Origin {
  /** Where the text is from, such as "search result". A labelled prompt does not count towards a flood. */
  label?: string;
}

export interface TextCheck {
  flagged: boolean;
  /** That of the gravest match. */
  severity: Severity | null;
  /** The gravest first. */
  matches: { ruleId: string; title: string; severity: Severity }[];
  /** Not all of it was checked: it is past 256 KB or the CPU cap, or is no string. */
  skipped?: boolean;
  /** From prompt(): the sender is paused from LLM routes. */
  paused?: boolean;
  retryAfter?: number;
}

export interface Usage extends Origin {
  tokens: number;
  model?: string;
}

/** Its texts are redacted, and were written by strangers. */
export interface Finding {
  v: 1;
  id: string;
  rule: string;
  family: string;
  severity: Severity;
  title: string;
  source: string;
  sender?: string;
  method?: string;
  path?: string;
  status?: number;
  client?: Client;
  excerpt?: string;
  count: number;
  first: string;
  last: string;
  /** Attacks that could not have worked. They are counted, and never alerted on. */
  roll_up?: boolean;
  review?: { verdict: "benign" | "suspicious" | "malicious" | "human" | "declined" | "error"; reason?: string; model?: string };
}

/** What a finding's first request showed of the program that sent it. */
export interface Client {
  /** The site that it asked for. */
  host?: string;
  country?: string;
  /** The first two are Cloudflare's word. The rest go by headers, which anyone can send. */
  kind?: "verified bot" | "signed agent" | "unverified agent" | "browser" | "script";
  /** Cloudflare's, from 1 for a bot to 99 for a person. */
  bot_score?: number;
  ja4?: string;
}

export interface MiddlewareOptions {
  /** Names the request's user. It is asked before the request is handled, and again afterwards if it named nobody. */
  user?: (request: any) => string | number | null | undefined;
}

export type Middleware = (
  request: { method?: string; url?: string; originalUrl?: string; ip?: string; headers: Record<string, string | string[] | undefined>; socket?: { remoteAddress?: string } },
  response: {
    statusCode: number;
    headersSent: boolean;
    getHeader(name: string): unknown;
    writeHead(status: number, headers: Record<string, string>): unknown;
    end(body: string): unknown;
    once(event: "close", listener: () => void): unknown;
  },
  next?: () => void,
) => void;

/** No member throws, and only flush() and close() wait on the network. */
export interface AppMonitor {
  /** Whether it has a workspace to report to. */
  readonly enabled: boolean;
  /** Examines a request, and says whether its sender is paused from it. */
  request(request: RequestInfo): Verdict;
  /** Only says whether a sender is paused. */
  check(request: RequestInfo): Verdict;
  /** A 429 with Retry-After. */
  pausedResponse(verdict?: Pick<Verdict, "retryAfter">): Response;
  /** For Express, Connect and node:http: refuses paused senders, and examines every other request after its response. */
  middleware(options?: MiddlewareOptions): Middleware;
  /** Examines a line of the app's own log. An object is read as its JSON. */
  log(line: string | object): void;
  /** Checks what is about to go to a model: a message, a retrieved document, a tool's result. */
  prompt(text: string, info?: TextInfo): TextCheck;
  /** Checks what a model said. */
  output(text: string, info?: TextInfo): TextCheck;
  event(name: "login.failed" | "login.succeeded" | "admin.granted" | "apikey.created", info?: Origin): void;
  /** Adds to a user's tokens in the hour. */
  usage(usage: Usage): void;
  /** Notes a host that the app calls. */
  outbound(target: string | URL | Request): void;
  /** Sends what is due, or with force everything. An Edge runtime needs it in waitUntil(). It never rejects. */
  flush(options?: { force?: boolean }): Promise<void>;
  /** Stops the timer and the watch on fetch(), and sends what is left. */
  close(): Promise<void>;
}

export function createAppMonitor(options?: Options): AppMonitor;
/** Checks a prompt, and reports nothing. */
export function checkPrompt(text: string): TextCheck;
/** Checks a model's output, and reports nothing. */
export function checkOutput(text: string, options?: Pick<Options, "canaries" | "systemPrompt">): TextCheck;
