package dev.agentbridge.agents.codex;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * What a delegated run does with each key of Codex's {@code config.toml}. A key that is not listed here may be one that
 * a later Codex has added to start a program, so it is left out, and the receipt names it. A test holds these lists
 * against the keys that the real Codex reports.
 *
 * <p>In a key, {@code *} stands for any one name.
 */
final class CodexKeys {
    sealed interface Treatment {}

    /** The run gets the user's value. */
    record Passed(ProjectMay project) implements Treatment {}

    /** The run gets the value only if it is {@code false}. */
    record OnlyOff(String reason) implements Treatment {}

    /** The run doesn't get the key, or anything inside it, as it is written. */
    record Replaced(String reason) implements Treatment {}

    /** The run doesn't get the key, and since the user would miss it, the receipt says so. */
    record LeftOut(String reason) implements Treatment {}

    /** What a trusted project's file may do with a key. It must not widen what a run may do, or change who pays. */
    enum ProjectMay {
        SET,
        SWITCH_OFF,
        NOTHING
    }

    static final String SEEN_BY_OTHERS = "other users of this machine could read its secret among Codex's arguments";

    private static final String FEATURES = "features";
    private static final Map<List<String>, Treatment> KEYS = new LinkedHashMap<>();

    /** The keys whose value is a path. Codex reads a relative one from the folder of the file that has it. */
    private static final List<List<String>> PATHS = keys("", """
            model_instructions_file experimental_compact_prompt_file model_catalog_json sqlite_home log_dir
            agents.*.config_file model_providers.*.credential_file model_providers.*.auth.cwd otel.*.*.tls.*""");

    static {
        add(new Passed(ProjectMay.SET), "", """
                model review_model personality model_reasoning_effort plan_mode_reasoning_effort
                model_reasoning_summary model_verbosity hide_agent_reasoning show_raw_agent_reasoning
                model_context_window model_auto_compact_token_limit model_auto_compact_token_limit_scope
                model_post_turn_compact_threshold_percent tool_output_token_limit background_terminal_max_timeout
                instructions developer_instructions compact_prompt model_instructions_file
                experimental_compact_prompt_file project_doc_max_bytes project_doc_fallback_filenames
                include_permissions_instructions include_apps_instructions include_collaboration_mode_instructions
                goals.max_goal_token_budget code_mode.heartbeat_interval_s skills.max_context_tokens
                tools.web_search tools.web_search.context_size tools.web_search.allowed_domains
                tools.web_search.location.*""");
        add(new Passed(ProjectMay.SET), "agents.", """
                max_threads max_concurrent_threads_per_session max_depth job_max_runtime_seconds interrupt_message
                default_subagent_model default_subagent_reasoning_effort""");
        // A role's file can't give a subagent more access than its parent has, or start a server.
        add(new Passed(ProjectMay.SET), "agents.*.", "description nickname_candidates config_file");
        add(new Passed(ProjectMay.SWITCH_OFF), "", """
                allow_login_shell include_environment_context include_environment_context_time agents.enabled
                analytics.enabled feedback.enabled history.persistence otel.metrics_exporter
                memories.generate_memories memories.use_memories skills.bundled.enabled skills.include_instructions
                tools.update_plan.enabled tools.experimental_request_user_input.enabled""");
        add(new Passed(ProjectMay.NOTHING), "", """
                model_provider openai_base_url chatgpt_base_url cli_auth_credentials_store model_catalog_json
                service_tier daybreak responses.process_mode responses_api_metadata.* project_root_markers
                sqlite_home log_dir history.max_bytes rollout_trace.max_bytes rollout_trace.max_payload_bytes
                experimental_use_unified_exec_tool suppress_unstable_features_warning mcp_optional_startup_grace_ms
                windows.sandbox windows.allow_mxc""");
        // The commands under auth and aws are how the user logs in to the provider, so no run could work without them.
        add(new Passed(ProjectMay.NOTHING), "model_providers.*.", """
                name base_url model_catalog_url usage_url wire_api requires_openai_auth env_key env_key_instructions
                experimental_bearer_token query_params.* http_headers.* env_http_headers.* request_max_retries
                stream_max_retries stream_idle_timeout_ms websocket_connect_timeout_ms supports_websockets
                supports_standalone_web_search capabilities.cyber_access_programs capabilities.external_web_access
                capabilities.remote_compaction project_id location credential_file gateway_oauth.* gateway_oauth.*.*
                auth.command auth.args auth.cwd auth.timeout_ms auth.refresh_interval_ms aws.profile aws.region
                aws.credential_export.* aws.auth_refresh.*""");
        add(new Passed(ProjectMay.NOTHING), "otel.", """
                environment log_user_prompt log_sse_deltas log_agent_responses log_guardian_assessments
                tool_result.max_bytes span_attributes.* tracestate.*.* exporter trace_exporter
                *.*.endpoint *.*.protocol *.*.tls.*""");

        add(new Replaced("the job's mode sets it, within the user's own limits"), "", """
                sandbox_mode sandbox_workspace_write default_permissions permissions approval_policy
                approvals_reviewer web_search shell_environment_policy features.network_proxy""");
        add(
                new Replaced("only the hooks that can stop Codex are passed on"),
                "",
                "hooks features.hooks features.codex_hooks");
        add(new Replaced("only the skills that are switched off are passed on"), "", "skills.config");
        add(
                new Replaced("trust would make Codex load a project's servers, so only distrust is passed on"),
                "",
                "projects");
        add(new Replaced("it starts a program outside the sandbox"), "", """
                notify mcp_servers plugins marketplaces js_repl_node_path js_repl_node_module_dirs""");
        add(new Replaced("it belongs to servers, apps or plugins, which are off"), "", """
                apps apps_mcp_product_sku tool_suggest browser_use computer_use mcp_enterprise_managed_auth
                mcp_oauth_callback_port mcp_oauth_callback_url mcp_oauth_credentials_store
                features.apps features.connectors features.plugins""");
        add(new Replaced("it lets a model approve what the sandbox refuses"), "", "auto_review");
        add(
                new OnlyOff("it lets a write follow links out of the folders that are open"),
                "",
                "allow_symlinked_codex_home");
        add(
                new Replaced("Codex deletes a login that doesn't match it, so we check that ourselves"),
                "",
                "forced_login_method forced_chatgpt_workspace_id");
        add(
                new Replaced("Codex would retry a refused connection for ever"),
                "",
                "features.unbounded_connection_retries");
        add(new Replaced("it belongs to memories, which are off"), "memories.", """
                version dual_write disable_on_external_context no_memories_if_mcp_or_web_search dedicated_tools
                max_raw_memories_for_consolidation max_unused_days max_rollout_age_days max_rollouts_per_startup
                min_rollout_idle_hours min_rate_limit_remaining_percent extract_model consolidation_model
                consolidation_service_tier""");
        add(new Replaced("`codex exec` makes no use of it"), "", """
                tui desktop notice file_opener disable_paste_burst check_for_update_on_startup ghost_snapshot
                thread_unload_delay_secs oss_provider profile profiles audio realtime
                experimental_realtime_start_instructions experimental_realtime_webrtc_call_base_url
                experimental_realtime_ws_backend_prompt experimental_realtime_ws_base_url
                experimental_realtime_ws_model experimental_realtime_ws_startup_context
                windows_wsl_setup_acknowledged""");

        add(new LeftOut(SEEN_BY_OTHERS), "", "otel.*.*.headers");
        add(
                new LeftOut("it starts a program outside the sandbox"),
                "otel.",
                "headers_helper headers_helper_refresh_interval_ms");
        add(new LeftOut("agent-bridge reads a run's caps and tokens from the session's file"), "", """
                experimental_thread_store experimental_thread_store_endpoint""");
        add(new OnlyOff("it loads tools from elsewhere"), "", """
                cloud.skills.enabled orchestrator.skills.enabled orchestrator.mcp.enabled""");

        addFeatures();
    }

    private CodexKeys() {}

    /** Returns empty for a key that nobody has classed. */
    static Optional<Treatment> of(List<String> key) {
        return Optional.ofNullable(KEYS.get(key))
                .or(() -> KEYS.entrySet().stream()
                        .filter(listed -> matches(listed.getKey(), key))
                        .map(Map.Entry::getValue)
                        .findFirst());
    }

    /** True if some key inside this table is classed. */
    static boolean isTable(List<String> key) {
        return KEYS.keySet().stream()
                .anyMatch(listed -> listed.size() > key.size() && matches(listed.subList(0, key.size()), key));
    }

    static boolean isPath(List<String> key) {
        return PATHS.stream().anyMatch(listed -> matches(listed, key));
    }

    static boolean isFeature(List<String> key) {
        return key.size() == 2 && key.get(0).equals(FEATURES);
    }

    static boolean matches(List<String> pattern, List<String> key) {
        return pattern.size() == key.size()
                && IntStream.range(0, key.size())
                        .allMatch(i ->
                                pattern.get(i).equals("*") || pattern.get(i).equals(key.get(i)));
    }

    private static void addFeatures() {
        features(new Passed(ProjectMay.SWITCH_OFF), """
                shell_tool shell_snapshot view_image image_generation multi_agent collab multi_agent_v2 goals
                browser_use browser_use_external browser_use_full_cdp_access computer_use fast_mode ultrafast_mode
                skill_mcp_dependency_install sleep_tool workspace_dependencies""");
        // These change how Codex talks to its model, logs in or protects the user, and not what its agent may do.
        features(new Passed(ProjectMay.NOTHING), """
                api_key_cyber_access_programs api_key_model_discovery apply_patch_streaming_events async_compaction
                async_compaction_root_only cli_daybreak code_mode code_mode_all_tools_schema code_mode_host
                code_mode_host_output_truncation code_mode_interrupt code_mode_mcp_result_dedup code_mode_only
                code_mode_only_strict_3p_tools code_mode_prewarm code_mode_schema_composition code_mode_tool_search
                command_sessions_world_state compact_filesystem_context compaction_image_budget compress_skill_paths
                concurrent_reasoning_summaries content_item_kinds context_management credential_masking
                current_time_reminder cwd_relative_turn_diffs daybreak_program_propagation defer_async_user_messaging
                defer_current_time_tool defer_environment_context defer_goal_tools defer_image_generation
                defer_mailbox_preemption deferred_tool_world_state enable_request_compression
                executed_tool_call_metadata hide_model_catalog_in_context image_generation_animation
                image_resize_notice incremental_exec_tools incremental_tools incremental_tools_legacy
                incremental_tools_legacy_gcp instant_interrupt interrupt_on_cancel login_shell_package_path
                mcp_2026_07_28 mcp_connection_sharing mcp_lazy_stdio_startup mcp_oauth_refresh_coordination
                mcp_shared_repl_cwd mcp_tool_list_changed model_catalog_in_context model_catalog_lookup
                multi_agent_v2_dynamic_tools non_prefixed_mcp_tool_names nonfatal_clock_read_errors
                omit_skill_descriptions omit_tool_namespace_descriptions output_token_replay powershell_shell_version
                rollout_budget token_budget
                prediction_preserve_parent_tools reasoning_effort_override respect_system_proxy restored_history_prewarm
                retain_client_developer_messages retain_client_tool_outputs safe_image_decoder secret_auth_storage
                simplified_selection_hints skill_catalog_deltas skip_host_skill_discovery step_model_switching
                subagent_default_context_limits suppress_model_change_announcements system_proxy_fallback unified_exec
                unified_exec_tty unified_image_budget untrusted_as_tool_output use_agent_identity utc_environment_date
                wake_on_agent_messages web_search_indexed_default write_stdin_approval""");
        add(new Passed(ProjectMay.NOTHING), "features.", """
                code_mode.excluded_tool_namespaces code_mode.direct_only_tool_namespaces
                current_time_reminder.reminder_interval_seconds current_time_reminder.delivery_mode
                current_time_reminder.sleep_tool rollout_budget.limit_tokens rollout_budget.reminder_at_remaining_tokens
                rollout_budget.sampling_token_weight rollout_budget.prefill_token_weight token_budget.guidance_message
                token_budget.reminder_threshold_tokens token_budget.reminder_message_template""");
        add(new Passed(ProjectMay.SET), "features.multi_agent_v2.", """
                max_concurrent_threads_per_session min_wait_timeout_ms max_wait_timeout_ms default_wait_timeout_ms
                usage_hint_enabled usage_hint_text root_agent_usage_hint_text subagent_usage_hint_text
                multi_agent_mode_hint_text tool_namespace hide_spawn_agent_metadata non_code_mode_only""");
        features(new OnlyOff("it starts work of its own, which would spend quota or outlive the job"), """
                memories memory_tool external_agent_memory_import chronicle prevent_idle_sleep
                background_paginated_rollout_migration local_thread_store_compression""");
        features(new OnlyOff("it can widen or replace the sandbox"), """
                config_tools exec_permission_approvals request_permissions_tool use_legacy_landlock prefer_mxc
                windows_sandbox_service deferred_executor executor_capability_discovery executor_capability_discovery_v2
                multi_env_copy_file multi_environment_mcp per_environment_context subagent_thread_environments
                runtime_agent_instances agent_message_board agent_message_board_mcp""");
        features(new OnlyOff("the call's `web` decides whether Codex searches"), """
                web_search web_search_cached web_search_request standalone_web_search""");
        features(new OnlyOff("nobody is there to answer"), """
                default_mode_request_user_input send_message_to_user_async tool_call_mcp_elicitation
                auth_elicitation""");
        features(new OnlyOff("it belongs to apps, plugins or automatic approval, which are off"), """
                apps_early_resource_discovery browser_annotation_api catalog_apps_instructions codex_apps_mcp_2026_07_28
                connector_tool_result_passthrough enable_mcp_apps plugin_sharing recommended_plugins remote_plugin
                tool_suggest use_xaa guardian_approval guardian_audio_transcription guardian_conversation_history_tools
                guardian_denial_reconsideration guardian_enhanced_node_repl_transcripts
                guardian_include_additional_context guardian_native_multi_agent_history guardian_nested_approval_context
                guardian_node_repl_transcript_images guardian_recorded_items guardian_reuse_parent_compaction
                guardian_root_handoff_context guardian_trust_orchestrator_connectors guardianv2
                guardianv2_decisions_comparison guardianv3 guardianv3.shadow_enabled""");
        features(new LeftOut("it is under development in Codex, and we can't tell what it allows"), """
                artifact critical_path_timing file_backed_tool_audio mcp_refresh_reason_telemetry psp
                runtime_metrics shell_snapshot_v2 statsig_gates""");
        features(new Replaced("`codex exec` makes no use of it"), """
                analytics_plan_history app_server_websocket_compression bedrock_setup_wizard cli_resume_account_check
                daemon_auto_start daemon_updates gateway_setup_wizard gcp_setup_wizard in_app_browser in_app_chat
                in_app_dictation in_app_local_automation in_app_updates in_app_voice mentions_v2
                omit_app_server_notification_media pets pets_creation realtime_frames_local
                terminal_visualization_instructions tui_dots tui_extensions_statusline tui_multi_backend
                tui_workspace""");
        features(new Replaced("Codex has removed it"), """
                apply_patch_freeform apply_patch_preserve_line_endings apps_mcp_path_override code_mode_buffered_exec
                code_mode_host_grpc code_mode_tool_description_first codex_git_commit collaboration_modes
                elevated_windows_sandbox enable_fanout experimental_windows_sandbox external_migration guardian_ext
                guardian_native_action_framing guardianv2.thread_context image_detail_original item_ids js_repl
                js_repl_tools_only local_thread_store_shared_compression multi_agent_mode personality
                plugin_discovery_prefetch plugin_hooks realtime_conversation remote_compaction_v2 remote_control
                remote_models request_rule resize_all_images responses_websockets responses_websockets_v2 rmcp_client
                search_tool send_async_message shell_zsh_fork skill_env_var_dependency_prompt skill_search sqlite
                stable_environment_tools steer terminal_resize_reflow tool_search tool_search_always_defer_mcp_tools
                transcript_v2 tui_app_server unavailable_dummy_tools undo unified_exec_zsh_fork use_linux_sandbox_bwrap
                workspace_owner_usage_nudge worktrees""");
    }

    /** A feature is switched either by its name or by {@code enabled} in a table of that name. */
    private static void features(Treatment treatment, String names) {
        for (List<String> key : keys(FEATURES + ".", names)) {
            KEYS.put(key, treatment);
            List<String> inTable = new ArrayList<>(key);
            inTable.add("enabled");
            KEYS.put(inTable, treatment);
        }
    }

    private static void add(Treatment treatment, String prefix, String names) {
        keys(prefix, names).forEach(key -> KEYS.put(key, treatment));
    }

    private static List<List<String>> keys(String prefix, String names) {
        return List.of(names.split("\\s+", -1)).stream()
                .map(name -> List.of((prefix + name).split("\\.", -1)))
                .toList();
    }
}
