import type { LimitSettings } from "../../../model/limit-settings.ts";

export type EngineName = "docker" | "podman";

/** A task's `config` for either engine, checked. Capitalised names are the Engine API's. */
export interface ContainerConfig extends LimitSettings {
  readonly image: ImageRequest;
  readonly ports: readonly string[];
  /** By label, the port inside the container. */
  readonly portMap: Readonly<Record<string, number>>;
  /** A service gets the container's IPv6 address. */
  readonly advertisesIPv6?: boolean | undefined;
  readonly volumes: readonly Volume[];
  readonly mounts: readonly Mount[];
  /** Lower case with no `cap_` prefix, or `"all"`. */
  readonly capAdd: readonly string[];
  readonly capDrop: readonly string[];
  readonly labels?: Readonly<Record<string, string>> | undefined;
  readonly logType?: string | undefined;
  readonly logOptions?: Readonly<Record<string, string>> | undefined;
  readonly nameAttempts?: number | undefined;
  readonly endpoint: Endpoint;
  /** These two go to the engine as they are, once the operator's rules have passed them. */
  readonly container: ContainerFields;
  readonly host: HostFields;
}

export interface ImageRequest {
  readonly name: string;
  readonly forcePull: boolean;
  readonly pullTimeoutMs?: number | undefined;
  readonly auth?: RegistryAuth | undefined;
  /** Pull with no credentials if none can be read. */
  readonly authSoftFail: boolean;
  /** A file in the task's `local` folder to load in place of a pull. */
  readonly archive?: string | undefined;
  /** Such as `linux/arm64/v8`. */
  readonly platform?: string | undefined;
}

export interface RegistryAuth {
  readonly username?: string | undefined;
  readonly password?: string | undefined;
  readonly email?: string | undefined;
  readonly serveraddress?: string | undefined;
  readonly identitytoken?: string | undefined;
  readonly registrytoken?: string | undefined;
}

export interface Volume {
  /** Relative to the task's folder, unless it is absolute or there is a volume driver. */
  readonly source: string;
  readonly target: string;
  readonly options: readonly string[];
  /** In place of the plugin's. Empty for none. */
  readonly selinuxLabel?: string | undefined;
}

export interface Mount {
  readonly Type: string;
  readonly Source: string;
  readonly Target: string;
  readonly [option: string]: unknown;
}

/** The container on its network. */
export interface Endpoint {
  readonly Aliases?: readonly string[] | undefined;
  readonly IPAMConfig?:
    | { readonly IPv4Address?: string | undefined; readonly IPv6Address?: string | undefined }
    | undefined;
  readonly MacAddress?: string | undefined;
}

export interface ContainerFields {
  readonly Tty?: boolean | undefined;
  readonly [field: string]: unknown;
}

export interface HostFields {
  readonly Privileged?: boolean | undefined;
  readonly Runtime?: string | undefined;
  readonly NetworkMode?: string | undefined;
  readonly IpcMode?: string | undefined;
  readonly PidMode?: string | undefined;
  readonly UTSMode?: string | undefined;
  readonly UsernsMode?: string | undefined;
  readonly VolumeDriver?: string | undefined;
  readonly SecurityOpt?: readonly string[] | undefined;
  readonly [field: string]: unknown;
}
