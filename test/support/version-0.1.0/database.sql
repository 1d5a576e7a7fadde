CREATE TABLE public.accounts (
    balance_minor bigint NOT NULL,
    sequence bigint NOT NULL,
    ordinal bigint NOT NULL,
    parked_events bigint NOT NULL,
    gap_since timestamp with time zone,
    draining boolean NOT NULL,
    account_id text NOT NULL COLLATE pg_catalog."C",
    currency text
)
WITH (fillfactor='50');
CREATE TABLE public.ledger_migrations (
    id integer NOT NULL,
    "timestamp" bigint NOT NULL,
    name character varying NOT NULL
);
CREATE SEQUENCE public.ledger_migrations_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.ledger_migrations_id_seq OWNED BY public.ledger_migrations.id;
CREATE TABLE public.lost_ranges (
    group_id text NOT NULL,
    topic text NOT NULL,
    partition integer NOT NULL,
    first_offset bigint NOT NULL,
    last_offset bigint NOT NULL,
    noticed_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE public.parked_events (
    sequence bigint NOT NULL,
    amount_minor bigint,
    occurred_at timestamp with time zone NOT NULL,
    source_offset bigint NOT NULL,
    source_partition integer NOT NULL,
    occurred_at_sent boolean NOT NULL,
    force boolean NOT NULL,
    account_id text NOT NULL COLLATE pg_catalog."C",
    event_id text COLLATE pg_catalog."C",
    type text NOT NULL,
    currency text,
    source_topic text NOT NULL,
    reference text,
    metadata text
);
CREATE TABLE public.partition_positions (
    group_id text NOT NULL,
    topic text NOT NULL,
    partition integer NOT NULL,
    next_offset bigint NOT NULL,
    fingerprint text NOT NULL
);
CREATE TABLE public.processed_events (
    sequence bigint NOT NULL,
    ordinal bigint NOT NULL,
    amount_minor bigint,
    balance_after_minor bigint NOT NULL,
    occurred_at timestamp with time zone NOT NULL,
    recorded_at timestamp with time zone DEFAULT now() NOT NULL,
    source_offset bigint NOT NULL,
    source_partition integer NOT NULL,
    occurred_at_sent boolean NOT NULL,
    force boolean NOT NULL,
    account_id text NOT NULL COLLATE pg_catalog."C",
    event_id text COLLATE pg_catalog."C",
    reason text,
    type text NOT NULL,
    currency text,
    source_topic text NOT NULL,
    reference text,
    metadata text
);
CREATE TABLE public.quarantined_records (
    id bigint NOT NULL,
    source_topic text NOT NULL,
    source_partition integer NOT NULL,
    source_offset bigint NOT NULL,
    digest bytea NOT NULL,
    reason text NOT NULL,
    detail text NOT NULL,
    subject_id text COLLATE pg_catalog."C",
    record_time timestamp with time zone NOT NULL,
    key bytea,
    value bytea,
    quarantined_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE SEQUENCE public.quarantined_records_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.quarantined_records_id_seq OWNED BY public.quarantined_records.id;
ALTER TABLE ONLY public.ledger_migrations ALTER COLUMN id SET DEFAULT nextval('public.ledger_migrations_id_seq'::regclass);
ALTER TABLE ONLY public.quarantined_records ALTER COLUMN id SET DEFAULT nextval('public.quarantined_records_id_seq'::regclass);
INSERT INTO public.accounts VALUES (705, 5, 0, 1, '2027-01-03 04:53:47.489+00', false, 'a', 'BRL');
INSERT INTO public.accounts VALUES (0, 0, 0, 1, '2027-01-03 04:53:47.489+00', false, 'b', NULL);
INSERT INTO public.accounts VALUES (-9223372036854775807, 1, 0, 0, NULL, false, 'c', 'KWD');
INSERT INTO public.ledger_migrations VALUES (1, 1798761600000, 'CreatePlatformTables1798761600000');
INSERT INTO public.ledger_migrations VALUES (2, 1798761600001, 'CreateLedgerTables1798761600001');
INSERT INTO public.parked_events VALUES (9, 9, '2027-01-03 04:53:45.157+00', 6, 0, false, false, 'a', NULL, 'credit', 'BRL', 'bank.account-events', NULL, NULL);
INSERT INTO public.parked_events VALUES (2, 1, '2027-01-03 04:53:45.157+00', 9, 0, false, false, 'b', NULL, 'credit', 'BRL', 'bank.account-events', NULL, NULL);
INSERT INTO public.partition_positions VALUES ('ledger', 'bank.account-events', 1, 0, '');
INSERT INTO public.partition_positions VALUES ('ledger', 'bank.account-events', 2, 0, '');
INSERT INTO public.partition_positions VALUES ('ledger', 'bank.account-events', 0, 11, 'OQgB4wV_SpGn0jvSxR4nLg:0:b02851d1');
INSERT INTO public.processed_events VALUES (1, 0, 1000, 1000, '2026-03-01 12:00:00+00', '2027-01-03 04:53:47.474374+00', 0, 0, true, false, 'a', 'first', NULL, 'credit', 'BRL', 'bank.account-events', 'Salário', '{"b":1,"a":[true]}');
INSERT INTO public.processed_events VALUES (2, 0, 300, 700, '2027-01-03 04:53:45.157+00', '2027-01-03 04:53:47.474374+00', 1, 0, false, false, 'a', NULL, NULL, 'debit', 'BRL', 'bank.account-events', NULL, NULL);
INSERT INTO public.processed_events VALUES (2, 1, 5, 705, '2027-01-03 04:53:45.157+00', '2027-01-03 04:53:47.474374+00', 2, 0, false, false, 'a', 'tip', NULL, 'credit', 'BRL', 'bank.account-events', NULL, NULL);
INSERT INTO public.processed_events VALUES (3, 0, 9999, 705, '2027-01-03 04:53:45.157+00', '2027-01-03 04:53:47.474374+00', 3, 0, false, false, 'a', NULL, 'insufficient_funds', 'debit', 'BRL', 'bank.account-events', NULL, NULL);
INSERT INTO public.processed_events VALUES (4, 0, NULL, 705, '2027-01-03 04:53:45.157+00', '2027-01-03 04:53:47.474374+00', 4, 0, false, false, 'a', NULL, NULL, 'skip', NULL, 'bank.account-events', NULL, NULL);
INSERT INTO public.processed_events VALUES (5, 0, 7, 705, '2027-01-03 04:53:45.157+00', '2027-01-03 04:53:47.474374+00', 5, 0, false, false, 'a', 'first', 'duplicate_event_id', 'credit', 'BRL', 'bank.account-events', NULL, NULL);
INSERT INTO public.processed_events VALUES (1, 0, 9223372036854775807, -9223372036854775807, '2027-01-03 04:53:45.157+00', '2027-01-03 04:53:47.474374+00', 10, 0, false, true, 'c', NULL, NULL, 'debit', 'KWD', 'bank.account-events', NULL, NULL);
INSERT INTO public.quarantined_records VALUES (1, 'bank.account-events', 0, 7, '\x49367eb3a01bc0ef5b2fcbaa81d5220ab2a73834f832a9477376276de64e0652', 'conflict', 'sequence 2 already belongs to an event with another amountMinor', 'a', '2027-01-03 04:53:45.157+00', NULL, '\x7b226163636f756e744964223a2261222c2273657175656e6365223a322c2274797065223a226465626974222c22616d6f756e744d696e6f72223a3330312c2263757272656e6379223a2242524c227d', '2027-01-03 04:53:47.474374+00');
INSERT INTO public.quarantined_records VALUES (2, 'bank.account-events', 0, 8, '\xfb93e61987b079c341bf5f05c0393b788c379e70d559851029099893f6cdb342', 'invalid', 'amountMinor must be whole minor units from 0 to 9223372036854775807, as a JSON integer or a string of digits', 'a', '2027-01-03 04:53:45.157+00', NULL, '\x7b226163636f756e744964223a2261222c2273657175656e6365223a362c2274797065223a22637265646974222c22616d6f756e744d696e6f72223a2d312c2263757272656e6379223a2242524c227d', '2027-01-03 04:53:47.474374+00');
SELECT pg_catalog.setval('public.ledger_migrations_id_seq', 2, true);
SELECT pg_catalog.setval('public.quarantined_records_id_seq', 2, true);
ALTER TABLE ONLY public.ledger_migrations
    ADD CONSTRAINT "PK_315e1702b8ff74055a4e1e03a80" PRIMARY KEY (id);
ALTER TABLE ONLY public.accounts
    ADD CONSTRAINT accounts_pkey PRIMARY KEY (account_id);
ALTER TABLE ONLY public.lost_ranges
    ADD CONSTRAINT lost_ranges_pkey PRIMARY KEY (group_id, topic, partition, first_offset);
ALTER TABLE ONLY public.parked_events
    ADD CONSTRAINT parked_events_pkey PRIMARY KEY (account_id, sequence);
ALTER TABLE ONLY public.partition_positions
    ADD CONSTRAINT partition_positions_pkey PRIMARY KEY (group_id, topic, partition);
ALTER TABLE ONLY public.processed_events
    ADD CONSTRAINT processed_events_pkey PRIMARY KEY (account_id, sequence, ordinal);
ALTER TABLE ONLY public.quarantined_records
    ADD CONSTRAINT quarantined_records_pkey PRIMARY KEY (id);
CREATE INDEX accounts_draining ON public.accounts USING btree (account_id) WHERE draining;
CREATE INDEX accounts_with_gaps ON public.accounts USING btree (account_id) WHERE (gap_since IS NOT NULL);
CREATE INDEX parked_events_event_id ON public.parked_events USING btree (account_id, event_id) WHERE (event_id IS NOT NULL);
CREATE UNIQUE INDEX processed_events_event_id ON public.processed_events USING btree (account_id, event_id) WHERE ((event_id IS NOT NULL) AND (reason IS DISTINCT FROM 'duplicate_event_id'::text));
CREATE UNIQUE INDEX quarantined_records_source ON public.quarantined_records USING btree (source_topic, source_partition, source_offset, digest);
CREATE INDEX quarantined_records_subject ON public.quarantined_records USING btree (subject_id, source_topic);
