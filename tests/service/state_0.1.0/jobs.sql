BEGIN TRANSACTION;
CREATE TABLE hawk_jobs (
	number INTEGER NOT NULL,
	id VARCHAR(36) NOT NULL,
	state VARCHAR(16) NOT NULL,
	percent INTEGER NOT NULL,
	message TEXT NOT NULL,
	cause VARCHAR(16),
	option TEXT,
	interruptions INTEGER NOT NULL,
	created DOUBLE NOT NULL,
	started DOUBLE,
	finished DOUBLE,
	spec JSON NOT NULL,
	reply JSON NOT NULL,
	PRIMARY KEY (number),
	UNIQUE (id)
);
INSERT INTO "hawk_jobs" VALUES(1,'088f6b42-e400-4dea-a21b-282fde9c8dd4','succeeded',100,'PCMCI+ finds that flow is driven by rain (1 day earlier). The whole graph has 1 link between 2 variables.',NULL,NULL,0,1799174504.6389,1799174504.6432068,1799174504.7208662,'{"process": "pcmci", "values": {"target_column_name": ["flow"], "max_lag": ["2"]}, "files": {"dataset_train": [{"stored": "file-1", "name": null, "url": null}]}, "outputs": ["result"]}','{"stored": true, "outputs": {"result": {"mime_type": "application/json", "inline": false}}, "lineage": null}');
INSERT INTO "hawk_jobs" VALUES(2,'e44949fc-68fc-41f8-b660-6bfdee570893','failed',0,'Target ''Flow2'' is not in dataset_train. Did you mean ''flow''? Its variables are: rain and flow.','input','target_column_name',0,1799174504.7432454,1799174504.7450929,1799174504.8052726,'{"process": "pcmci", "values": {"target_column_name": ["Flow2"], "max_lag": ["2"]}, "files": {"dataset_train": [{"stored": "file-1", "name": null, "url": null}]}, "outputs": ["result"]}','{"stored": true, "outputs": {"result": {"mime_type": "application/json", "inline": false}}, "lineage": null}');
INSERT INTO "hawk_jobs" VALUES(3,'4849392f-531c-46fe-a4e5-f0114ce63d5a','succeeded',100,'2 variables.',NULL,NULL,0,1799174504.82335,1799174504.8251951,1799174504.8838899,'{"process": "_columns", "values": {"as_series": ["True"]}, "files": {"dataset_train": [{"stored": "file-1", "name": "river.csv", "url": null}]}, "outputs": ["result"]}','{}');
INSERT INTO "hawk_jobs" VALUES(4,'bd0dbbb6-0ea4-49ec-bda5-8335f50c605f','queued',0,'',NULL,NULL,0,1799174506.5128045,NULL,NULL,'{"process": "pcmci", "values": {"target_column_name": ["flow"], "max_lag": ["2"]}, "files": {"dataset_train": [{"stored": "file-1", "name": null, "url": null}]}, "outputs": ["result"]}','{"stored": true, "outputs": {"result": {"mime_type": "application/json", "inline": false}}, "lineage": null}');
CREATE TABLE hawk_service (
	format_version INTEGER NOT NULL,
	obstacle TEXT
);
INSERT INTO "hawk_service" VALUES(1,'The server is starting.');
CREATE INDEX ix_hawk_jobs_state ON hawk_jobs (state);
CREATE INDEX ix_hawk_jobs_finished ON hawk_jobs (finished);
COMMIT;
